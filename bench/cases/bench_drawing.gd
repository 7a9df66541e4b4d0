extends "scenes.gd"
## What sorting and culling cost, with no window.


func bench_sorted():
	add_nodes(100_000, true)
	var throngs = [add_throng(100_000, true), add_throng(100_000, true)]
	add_props(throngs[1].get_parent(), 200)
	var times = await time_children([5, 40, 40])
	throngs.map(require_uploads.bind(100_000, 7 * 40))
	require(throngs[1].get_stats().batches > 150, "the sprites cut the crowd")
	report_faster("100,000 moving, y-sorted", times[1], times[0], 50, "y-sorted AnimatedSprite2D nodes")
	report_cost("100,000 sorted among 200 sprites, against sorted alone", times[2], times[1], 1.5)


func bench_among_tiles():
	var throng = add_throng(100_000, true)
	var plain = await time_throng(throng, 100_000)
	var source = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_RGBA8))
	source.create_tile(Vector2i.ZERO)
	var layer = TileMapLayer.new()
	layer.y_sort_enabled = true
	layer.tile_set = TileSet.new()
	layer.tile_set.add_source(source, 0)
	for at in 250_000:
		layer.set_cell(Vector2i(at % 500, at / 500), 0, Vector2i.ZERO)
	throng.get_parent().add_child(layer)
	var among = await time_throng(throng, 100_000)
	require(throng.get_stats().batches > 40, "the rows cut the crowd")
	report_cost("100,000 sorted among 250,000 tiles, against sorted alone", among.median, plain.median)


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
