extends "scenes.gd"
## The renderer's CPU time and draw calls. With a software driver the time includes the GPU's work.

const RENDERED := true
const COUNT := 20_000


func report(title, timing):
	report_figure("20,000 %s: rendering CPU time" % title, timing.render_cpu, "ms")
	report_figure("20,000 %s: draw calls" % title, timing.draw_calls, "calls")


func bench_rendering():
	add_nodes(COUNT, true)
	report("y-sorted AnimatedSprite2D nodes", await time_frames(8, 3))
	await clear()
	var throng = add_throng(COUNT, false)
	report("units, unsorted", await time_throng(throng, COUNT, 10, 5))
	throng.y_sort_enabled = true
	report("units, y-sorted", await time_throng(throng, COUNT, 10, 3))
	add_props(throng.get_parent(), 200)
	report("units, y-sorted among 200 sprites", await time_throng(throng, COUNT, 10, 3))


func bench_rendered_nodes():
	var times = {}
	for batched in [false, true]:
		var walkers = add_nodes(COUNT, false, batched)
		times[batched] = await time_in_turn([walkers.set_process.bind(false), walkers.set_process.bind(true)], 6, 1)
		await clear()
	report_faster("20,000 batched nodes, still, rendered, beside AnimatedSprite2D", times[true][0], times[false][0])
	report_faster("20,000 batched nodes, moved, rendered, beside the same", times[true][1], times[false][1])
