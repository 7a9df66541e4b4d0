extends "res://behaviour/demo/in_the_demo.gd"

const SLIME_PINK := Color("f2649b")
const ROBOT_STEEL := Color("e3ecf5")
const HAT_RED := Color("b82e3e")


func test_the_crowd():
	var picture = await _picture_after(3.5, "demo_crowd")
	check(_count(picture, SLIME_PINK) > 500 and _count(picture, ROBOT_STEEL) > 200)


func test_survivors():
	main.open(1)
	var picture = await _picture_after(38.5, "demo_survivors")
	check(_count(picture, SLIME_PINK) > 50)
	var shows_hat = func(of): return _count(of.get_region(Rect2i(610, 290, 60, 80)), HAT_RED) > 5
	# A hit turns her white for a moment.
	for retry in 20:
		if not shows_hat.call(picture):
			picture = await _picture_after(0.1, "demo_survivors")
	check(shows_hat.call(picture), "the player is in the middle")


func test_the_battle():
	main.open(2)
	var picture = await _picture_after(9.0, "demo_battle")
	check(_count(picture.get_region(Rect2i(0, 80, 500, 500)), SLIME_PINK) > 100, "slimes on the left")
	check(_count(picture.get_region(Rect2i(780, 80, 500, 500)), ROBOT_STEEL) > 50, "robots on the right")


func test_the_towers():
	main.open(3)
	var picture = await _picture_after(16.0, "demo_towers")
	check(_count(picture, SLIME_PINK) > 100 and _count(picture, ROBOT_STEEL) > 200)


func test_a_screenshot_is_saved_or_says_why_not():
	main.scene.populate(1000)
	var screenshot = load("res://demo/screenshot.gd").new()
	add_child(screenshot)
	eq(await screenshot.shoot(view, "user://shot.png", 0.02), "")
	check(_count(Image.load_from_file("user://shot.png"), SLIME_PINK) > 100)
	check(".png" in await screenshot.shoot(view, ""))


func _picture_after(seconds, picture_name):
	RenderingServer.render_loop_enabled = false
	await frames(roundi(seconds / FRAME_DELTA))
	RenderingServer.render_loop_enabled = true
	await frames(2)
	var picture = await capture(view)
	save_picture(picture, picture_name)
	return picture


## Looks at one pixel in nine.
func _count(picture: Image, colour: Color):
	var found = 0
	for y in range(0, picture.get_height(), 3):
		for x in range(0, picture.get_width(), 3):
			var pixel = picture.get_pixel(x, y)
			found += int(Vector3(pixel.r - colour.r, pixel.g - colour.g, pixel.b - colour.b).length() < 0.02)
	return found
