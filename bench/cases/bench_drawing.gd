extends "scenes.gd"
## What sorting and culling cost, with no window.


func bench_sorted():
	add_nodes(100_000, true)
	var throngs = [add_throng(100_000, true), add_throng(100_000, true)]
	add_props(throngs[1].get_parent(), 200)
	var times = await time_children(12, 5)
	throngs.map(require_uploads.bind(100_000, 5 * 12))
	require(throngs[1].get_stats().batches > 150, "the sprites cut the crowd")
	report_faster("100,000 moving, y-sorted", times[1], times[0], 80, "y-sorted AnimatedSprite2D nodes")
	report_cost("100,000 sorted among 200 sprites, against sorted alone", times[2], times[1], 1.5)


func bench_culled_and_varied():
	var throngs = [add_throng(100_000, false), add_throng(100_000, false), add_throng(100_000, false, 0.1)]
	var ids = throngs[1].get_units()
	throngs[1].set_unit_tint_many(ids, PackedColorArray(Array(ids).map(func(_id): return Color(randf(), 1, 1))))
	throngs[1].set_unit_rotation_many(ids, PackedFloat32Array(Array(ids).map(func(_id): return randf())))
	var times = await time_children([40, 40, 40], 11)
	for at in 3:
		require_uploads(throngs[at], [100_000, 100_000, 10_000][at], 11 * 40)
	report_cost("100,000 each with a tint and a rotation, against plain", times[1], times[0])
	report_cost("100,000 with a tenth in view, against all in view", times[2], times[0], 0.5)
