extends "scenes.gd"
## A million moving units beside the cost of copying their instances, and what threads gain. No window.

const COUNT := 1_000_000


func bench_uploaded():
	var ours = await time_throng(add_throng(COUNT, false), COUNT, 300, 10)
	report_cost("1,000,000 moving, against the floor", ours.median, time_floor(COUNT), 1.3)
	report_cost("1,000,000 moving: the slowest frame in a hundred, against the median", ours.p99, ours.median, 3)


func bench_sorted():
	var ours = await time_throng(add_throng(COUNT, true), COUNT, 100, 10)
	report_cost("1,000,000 moving, y-sorted, against the floor", ours.median, time_floor(COUNT), 2.5)


func bench_culled():
	var ours = await time_throng(add_throng(COUNT, false, 0.01), COUNT / 100, 100, 10)
	report_cost("1,000,000 moving, a hundredth in view, against the floor", ours.median, time_floor(COUNT), 0.4)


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
