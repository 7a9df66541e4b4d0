extends "scenes.gd"
## What the number of SpriteFrames costs. There is no window.


func art_with_clips(count):
	var art = arts[0].duplicate()
	for clip in count - 1:
		art.add_animation("clip%d" % clip)
		art.add_frame("clip%d" % clip, art.get_frame_texture(&"move", 0))
	return art


func add_still_kinds(kind_count):
	var throng = add_throng(0, false)
	for kind in kind_count:
		throng.set_unit_speed_scale_many(throng.spawn_many(art_with_clips(35), places(10_000 / kind_count)), 0.0)
	return throng


func bench_kinds():
	var throngs = [10, 100, 1000].map(add_still_kinds)
	var times = await time_children(40)
	require(throngs.all(func(throng): return throng.get_stats().drawn == 10_000), "all are drawn")
	report_cost("10,000 still units of 1,000 kinds with 35 clips, against 10 kinds", times[2], times[0], 10)
	report_cost("the same, against 100 kinds", times[2], times[1], 10)


## Gives the milliseconds that adding and freeing the nodes take, and those of one frame.
func time_own_art(count, batched):
	var parent = Throng2D.new() if batched else Node2D.new()
	add_child(parent)
	var sprites = []
	for place in places(count):
		sprites.append(ActiveAnimation.new() if batched else AnimatedSprite2D.new())
		sprites[-1].sprite_frames = arts[0].duplicate()
		sprites[-1].position = place
		sprites[-1].play(&"move")
	var start = Time.get_ticks_usec()
	for sprite in sprites:
		parent.add_child(sprite)
	await get_tree().process_frame
	await get_tree().process_frame
	var adding = Time.get_ticks_usec() - start
	var frame = (await time_frames(9, 2)).median
	require(not batched or parent.get_stats().drawn == count, "all are drawn")
	start = Time.get_ticks_usec()
	parent.free()
	return [(adding + Time.get_ticks_usec() - start) / 1000.0, frame]


func bench_nodes_with_their_own_art():
	var cases = [[2000, true], [20_000, true], [20_000, false]]
	var samples = [[], [], []]
	for turn in 9:
		samples[turn % 3].append(await time_own_art.callv(cases[turn % 3]))
	var median = func(at, part): return ThrongTiming.new(samples[at].map(func(sample): return sample[part])).median
	var title = "adding and freeing 20,000 nodes, each with its own SpriteFrames, against 2,000"
	report_cost(title, median.call(1, 0), median.call(0, 0), 13)
	report_cost("the same, against AnimatedSprite2D", median.call(1, 0), median.call(2, 0))
	report_cost("a frame of those nodes, against AnimatedSprite2D", median.call(1, 1), median.call(2, 1))
