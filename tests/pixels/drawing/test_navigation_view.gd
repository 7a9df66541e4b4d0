extends ThrongTest


func after_each():
	get_tree().debug_navigation_hint = false


func test_visible_navigation_shows_walls_flow_and_paths():
	var view = make_view(Vector2i(480, 320))
	var throng = Throng2D.new()
	throng.pathfinding_enabled = true
	view.add_child(throng)
	throng.set_obstacles([0], 1, Vector2(16, 16))
	throng.set_obstacle_rect(Rect2(224, 64, 32, 240))
	var spots = PackedVector2Array()
	spots.resize(12)
	spots.fill(Vector2(40, 200))
	var ids = throng.spawn_many(load("res://art/slime.tscn"), spots)
	throng.set_unit_visible_many(ids, false)
	throng.move_to_many(ids.slice(1), Vector2(400, 200))
	throng.move_to_many([ids[0]], Vector2(300, 280))
	await frames(4)
	var plain = await capture(view)
	get_tree().debug_navigation_hint = true
	await frames(2)
	var shown = await capture(view)
	save_picture(shown, "navigation_view")
	check(shown.get_pixel(240, 150).r > plain.get_pixel(240, 150).r + 0.1, "the wall is red")
	var blue = 0
	var yellow = 0
	for at in 480 * 320:
		var pixel = shown.get_pixel(at % 480, at / 480)
		blue += int(pixel.b > pixel.r + 0.4)
		yellow += int(pixel.g > pixel.b + 0.4)
	check(blue > 2000 and yellow > 200, "%d pixels of arrows, and %d of paths" % [blue, yellow])
	get_tree().debug_navigation_hint = false
	await frames(2)
	same_pixels(await capture(view), plain, 0)
