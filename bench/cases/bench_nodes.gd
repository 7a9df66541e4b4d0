extends "scenes.gd"
## ActiveAnimation nodes beside the engine's own: batched, drawing themselves, and with no throng. No window.


func bench_batched():
	var crowds = [add_nodes(20_000, false), add_nodes(20_000, false, true)]
	for moving in [false, true]:
		crowds.map(func(walkers): walkers.set_process(moving))
		var times = await time_children([12, 12], 7)
		require(crowds[1].get_parent().get_stats().drawn == 20_000, "all are drawn")
		require(crowds.all(func(walkers): return walkers.is_processing() == moving), "they move only when they should")
		var title = "moved by a script, beside the same" if moving else "still, beside AnimatedSprite2D"
		report_faster("20,000 batched nodes, " + title, times[1], times[0], 1 if moving else 3)


func make_sprite(type, art, place):
	var sprite = type.new()
	sprite.sprite_frames = art
	sprite.position = place
	sprite.play(&"move")
	sprite.set_frame_and_progress(randi() % 6, randf())
	return sprite


## Under the throng each has a material, which is the usual reason for a node to draw itself.
func bench_self_drawn():
	var additive = CanvasItemMaterial.new()
	additive.blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	var parents = [Node2D.new(), Node2D.new(), Throng2D.new()]
	for way in 3:
		add_sorted_root().add_child(parents[way])
		for place in places(5000):
			var sprite = make_sprite(AnimatedSprite2D if way == 0 else ActiveAnimation, arts[0], place)
			sprite.material = additive
			parents[way].add_child(sprite)
	var times = await time_children([20, 20, 20], 5)
	require(parents[2].get_stats().unbatched == 5000, "all draw themselves")
	var before = parents.map(func(parent): return parent.get_child(0).frame_progress)
	await time_frames(1, 1)
	require(range(3).all(func(way): return parents[way].get_child(0).frame_progress != before[way]), "all play")
	report_faster("5,000 nodes with no throng, beside AnimatedSprite2D", times[1], times[0], 1)
	report_faster("5,000 nodes that draw themselves under a throng, beside the same", times[2], times[0], 1)


## A body with a shadow and a raised sprite, y-sorted over a ground layer.
func bench_usual_enemy():
	var parents = [Node2D.new(), Throng2D.new()]
	for way in 2:
		var walkers = Walkers.new()
		parents[way].y_sort_enabled = true
		add_sorted_root().add_child(parents[way])
		parents[way].add_child(make_ground())
		parents[way].add_child(walkers)
		walkers.y_sort_enabled = true
		walkers.velocities = headings(10_000)
		for place in places(10_000):
			var body = Node2D.new()
			body.position = place
			body.add_child(make_sprite(ActiveAnimation if way else AnimatedSprite2D, arts[1], Vector2.ZERO))
			body.add_child(make_sprite(ActiveAnimation if way else AnimatedSprite2D, arts[0], Vector2(0, -8)))
			walkers.sprites.append(body)
			walkers.add_child(body)
	var times = await time_children([10, 10], 5)
	var stats = parents[1].get_stats()
	require(stats.drawn > 19_500 and stats.unbatched == 0, "all are batched")
	report_figure("10,000 of the usual enemy", stats.batches, "draws", 20)
	report_faster("10,000 of the usual enemy, moved by a script, beside AnimatedSprite2D", times[1], times[0], 1)


func make_ground():
	var source = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create_empty(16, 16, false, Image.FORMAT_RGBA8))
	source.create_tile(Vector2i.ZERO)
	var ground = TileMapLayer.new()
	ground.tile_set = TileSet.new()
	ground.tile_set.add_source(source, 0)
	for cell in 80 * 45:
		ground.set_cell(Vector2i(cell % 80, cell / 80), 0, Vector2i.ZERO)
	return ground
