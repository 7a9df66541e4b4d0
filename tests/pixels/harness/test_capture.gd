extends ThrongTest


func test_a_capture_shows_the_latest_change_and_takes_one_frame():
	var view = make_view(Vector2i(8, 8))
	var patch = ColorRect.new()
	patch.size = Vector2(4, 4)
	view.add_child(patch)
	for color in [Color.RED, Color.BLUE]:
		patch.color = color
		var before = Engine.get_process_frames()
		var image = await capture(view)
		eq(Engine.get_process_frames() - before, 1)
		eq(image.get_pixel(3, 3), color)
		check(image.get_pixel(4, 4) != color)
