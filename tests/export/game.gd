extends Node2D
## The exported game: one unit made of nodes and two baked ones, whose pixels it checks over two steps.
## Each frame of the art is one colour with a white left edge: idle is red and green, move is blue and yellow.


func _ready():
	var throng = $Throng2D
	var ids = throng.spawn_many(load("res://unit.tscn"), PackedVector2Array([Vector2(60, 20), Vector2(120, 60)]))
	throng.set_unit_velocity(ids[1], Vector2(-100, 0))

	throng.advance(0.05)
	var image = await picture()
	expect_unit(image, Vector2i(20, 20), Color.WHITE, Color.RED)
	expect_unit(image, Vector2i(60, 20), Color.WHITE, Color.RED)
	expect_unit(image, Vector2i(115, 60), Color.BLUE, Color.WHITE)

	throng.advance(0.1)
	image = await picture()
	expect_unit(image, Vector2i(20, 20), Color.WHITE, Color.GREEN)
	expect_unit(image, Vector2i(60, 20), Color.WHITE, Color.GREEN)
	expect_unit(image, Vector2i(105, 60), Color.YELLOW, Color.WHITE)

	image.save_png(OS.get_environment("THRONG_PICTURE"))
	var build = "debug" if OS.is_debug_build() else "release"
	print("Checked a %s game on %s." % [build, RenderingServer.get_current_rendering_method()])
	get_tree().quit()


func picture():
	await get_tree().process_frame
	await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


func expect_unit(image, center, left, right):
	var background = image.get_pixel(0, 0)
	var wanted = {-9: background, -8: left, 7: right, 8: background}
	for x in wanted:
		var got = image.get_pixelv(center + Vector2i(x, 0))
		if not got.is_equal_approx(wanted[x]):
			push_error("%d px from the unit at %s: got %s, want %s." % [x, center, got, wanted[x]])
