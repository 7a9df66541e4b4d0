extends "scenes.gd"
## A y-sorted crowd in a large level: among props, tiles and other throngs. There is no window.


func add_still_props(parent, count, area):
	for at in count:
		var prop = Sprite2D.new()
		prop.texture = arts[0].get_frame_texture(&"move", 0)
		prop.position = area.position + area.size * Vector2(randf(), randf())
		parent.add_child(prop)


func add_tiles(parent, side):
	var source = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_RGBA8))
	source.create_tile(Vector2i.ZERO)
	var layer = TileMapLayer.new()
	layer.y_sort_enabled = true
	layer.tile_set = TileSet.new()
	layer.tile_set.add_source(source, 0)
	for at: int in side * side:
		layer.set_cell(Vector2i(at % side, at / side), 0, Vector2i.ZERO)
	parent.add_child(layer)
	return layer


## `count` units in all, in throngs of different colors. With `apart`, their light masks differ, so they share no batch.
func add_throngs(throng_count, count, apart = false):
	var root = add_sorted_root()
	for at in throng_count:
		var throng = Throng2D.new()
		throng.y_sort_enabled = true
		throng.modulate = Color.from_hsv(float(at) / throng_count, 0.5, 1.0)
		throng.light_mask = 1 << at if apart else 1
		root.add_child(throng)
		var each = count / throng_count
		throng.set_unit_velocity_many(throng.spawn_many(kinds[at % 2], places(each)), headings(each))
	return root


func sum_of(root, key):
	return root.get_children().reduce(func(sum, throng): return sum + throng.get_stats()[key], 0)


## Gives each throng turns of 40 frames. The others are hidden and do not step, and then cost nothing. Taking a large
## level out of the tree instead would take seconds.
func time_throngs(throngs, rounds):
	var show_one = func(chosen):
		step_only(chosen, throngs)
		for throng in throngs:
			throng.visible = throng == chosen
	return await time_in_turn(throngs.map(func(throng): return show_one.bind(throng)), 40, rounds)


func bench_props():
	var throngs = range(3).map(func(_at): return add_throng(20_000, true))
	add_still_props(throngs[1].get_parent(), 50_000, Rect2(0, 0, 20_000, 20_000))
	add_still_props(throngs[2].get_parent(), 50_000, Rect2(0, 0, 500_000, 720))
	var times = await time_throngs(throngs, 5)
	for throng in throngs:
		throng.show()
	await time_frames(1, 1)
	throngs.map(require_uploads.bind(20_000, 5 * 40))
	require(throngs[1].get_stats().batches > 80 and throngs[2].get_stats().batches > 80, "props in view cut the crowd")
	report_cost("20,000 sorted among 50,000 still props, nearly all off screen, against alone", times[1], times[0], 8)
	report_cost("the same, with all the props level with the screen", times[2], times[0])


func bench_among_tiles():
	var throngs = [add_throng(100_000, true), add_throng(100_000, true)]
	add_tiles(throngs[1].get_parent(), 500)
	var times = await time_throngs(throngs, 9)
	require(throngs[1].get_stats().batches > 40, "the rows cut the crowd")
	require_uploads(throngs[1], 100_000, 9 * 40)
	report_cost("100,000 sorted among 250,000 tiles, against sorted alone", times[1], times[0])


## The engine's own work for an edited layer is the baseline, so this shows what the throng adds.
func bench_digging():
	var throng = add_throng(2000, true)
	var layer = add_tiles(throng.get_parent(), 1000)
	var dig = func(): layer.erase_cell(Vector2i(Engine.get_process_frames() % 1000, Engine.get_process_frames() / 1000))
	var samples = [[], [], []]
	for turn in 15:
		throng.visible = turn % 3 > 0
		throng.process_callback = Throng2D.PROCESS_IDLE if throng.visible else Throng2D.PROCESS_MANUAL
		samples[turn % 3].append((await time_frames(8, 2, Callable() if turn % 3 == 1 else dig)).median)
	require(throng.get_stats().batches > 40, "the rows cut the crowd")
	var times = samples.map(func(each): return ThrongTiming.new(each).median)
	var title = "2,000 sorted while a tile in a million is dug each frame, against the two apart"
	report_cost(title, times[2], times[0] + times[1], 1.5)


func bench_throngs():
	var roots = [add_throngs(1, 16_000), add_throngs(8, 16_000), add_throngs(8, 16_000, true)]
	var times = await time_children(20, 5)
	require(roots.all(func(root): return sum_of(root, "drawn") == 16_000), "all are drawn")
	report_cost("16,000 in 8 y-sorted throngs, against one", times[1], times[0], 3)
	report_figure("their draw calls", sum_of(roots[1], "batches"), "", 16)
	report_cost("the same, if no two can share a batch", times[2], times[0])
	report_figure("their draw calls, if no two can share a batch", sum_of(roots[2], "batches"), "")


func bench_first_frame_of_throngs():
	var samples = [[], []]
	for turn in 12:
		var root = add_throngs([10, 100][turn % 2], [200, 2000][turn % 2])
		var start = Time.get_ticks_usec()
		await get_tree().process_frame
		await get_tree().process_frame
		samples[turn % 2].append((Time.get_ticks_usec() - start) / 1000.0)
		require(sum_of(root, "drawn") == [200, 2000][turn % 2], "all are drawn")
		await clear()
	var times = samples.map(func(each): return ThrongTiming.new(each.slice(1)).median)
	report_cost("the first frames of 100 y-sorted throngs, against those of 10", times[1], times[0], 13)
