extends "scenes.gd"
## What new art costs a game that has much of it, with the uploads.

const RENDERED := true
const SHEETS := 12


func large_sheet():
	var image = Image.create_empty(2048, 2048, false, Image.FORMAT_RGBA8)
	image.fill(Color.RED)
	var clips = {"move": {"first": 0, "count": 64}}
	return ThrongSheets.from_grid(ImageTexture.create_from_image(image), Vector2i(256, 256), clips)


func texture_bytes():
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED)


## Reports nothing on a renderer that counted no memory for the art.
func report_memory(title, before, art_bytes, at_most = NAN):
	if art_bytes > 0:
		report_figure(title, float(texture_bytes() - before) / art_bytes, "times", at_most)


## Adds a throng with a unit of each sheet, and `crowd` more among them.
func add_level(sheets, crowd = 0):
	var throng = add_throng(0, true)
	for sheet in sheets:
		throng.set_unit_scale_many(throng.spawn_many(sheet, places(1 + crowd / sheets.size())), Vector2(0.02, 0.02))
	return throng


## The milliseconds of a change and the two frames after it.
func time_change(change):
	var start = Time.get_ticks_usec()
	change.call()
	await get_tree().process_frame
	await get_tree().process_frame
	return (Time.get_ticks_usec() - start) / 1000.0


func bench_large_art():
	add_level([arts[0]])
	await time_frames(3, 3)
	await clear()
	var before = texture_bytes()
	var sheets = range(SHEETS).map(func(_at): return large_sheet())
	var art_bytes = texture_bytes() - before
	var level = [add_level(sheets)]
	await time_frames(3, 3)
	var next_level = func():
		level[0].get_parent().free()
		level[0] = add_level(sheets)
	var changes = [func(): pass, func(): level[0].spawn(make_art(Color.BLUE), Vector2(50, 50)), next_level]
	var samples = [[], [], []]
	for turn in 21:
		samples[turn % 3].append(await time_change(changes[turn % 3]))
	require(level[0].get_stats().drawn == SHEETS, "all are drawn")
	var times = samples.map(func(each): return ThrongTiming.new(each).median)
	report_cost("two frames with a small sheet added to 12 of 2,048 pixels, against steady", times[1], times[0], 2)
	report_cost("two frames with a change of level, against steady", times[2], times[0], 2)
	report_memory("texture memory over that of the art", before, art_bytes, 1.1)

	level[0].get_parent().free()
	var crowded = add_level(sheets, 6000)
	var slowest = (await time_frames(6, 0)).p99
	require(crowded.get_stats().batches < 10, "the pages are merged")
	report_figure("the one frame that merges them, for a sorted crowd of all 12", slowest, "ms")
	report_memory("texture memory over that of the art, merged", before, art_bytes)
