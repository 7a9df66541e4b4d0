extends "scenes.gd"
## A million moving units beside the cost of copying their instances, and what threads gain. No window.

const COUNT := 1_000_000


## Times the only throng's frames in turn with the floor, and gives both medians.
func time_beside_floor(throng, drawn):
	var time_ours = func(): return (await time_throng(throng, drawn, 41, 3)).median
	return await take_turns([time_ours, time_floor.bind(COUNT)], 3)


func bench_uploaded():
	var throng = add_throng(COUNT, false)
	var times = await time_beside_floor(throng, COUNT)
	report_cost("1,000,000 moving, against the floor", times[0], times[1], 0.6)
	var ours = await time_throng(throng, COUNT, 200, 3)
	report_cost("1,000,000 moving: the slowest frame in a hundred, against the median", ours.p99, ours.median, 3)


func bench_sorted():
	var times = await time_beside_floor(add_throng(COUNT, true), COUNT)
	report_cost("1,000,000 moving, y-sorted, against the floor", times[0], times[1], 1.4)


func bench_culled():
	var times = await time_beside_floor(add_throng(COUNT, false, 0.01), COUNT / 100)
	report_cost("1,000,000 moving, a hundredth in view, against the floor", times[0], times[1], 0.4)


func bench_threads():
	var limits = [1, 2, 4, 8, 16].filter(func(limit): return limit <= OS.get_processor_count())
	for sorted in [false, true]:
		var throng = add_throng(COUNT, sorted)
		throng.cull_offscreen = false
		var times = await time_in_turn(limits.map(func(limit): return throng.set_max_threads.bind(limit)), 10, 5)
		for at in range(1, limits.size()):
			var title = "1,000,000 moving%s: %d threads, beside one" % [", y-sorted" if sorted else "", limits[at]]
			report_faster(title, times[at], times[0], 1)
		await clear()


## The target leaves 5% for the clock: below 20,000 units, both run the same code.
func bench_threads_never_cost():
	for size in [["1,000", 1000], ["10,000", 10_000], ["100,000", 100_000]]:
		var throng = add_throng(size[1], false)
		throng.cull_offscreen = false
		var times = await time_in_turn([0, 1].map(func(limit): return throng.set_max_threads.bind(limit)), 100, 15)
		report_cost("%s moving: threads as chosen, against one" % size[0], times[0], times[1], 1.05)
		await clear()
