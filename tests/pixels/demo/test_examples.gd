extends ThrongTest

const SIZE := Vector2i(1280, 720)
const THUMBNAIL := Vector2i(640, 360)
const COLUMNS := 3


func test_every_example_draws_units():
	time_limit(400)
	var names = DirAccess.get_directories_at("res://examples")
	check(names.size() >= 13, str(names))
	var rows = ceili(names.size() / float(COLUMNS))
	var sheet = Image.create_empty(THUMBNAIL.x * COLUMNS, THUMBNAIL.y * rows, false, Image.FORMAT_RGBA8)
	for index in names.size():
		var picture = await _check_example(names[index])
		picture.resize(THUMBNAIL.x, THUMBNAIL.y)
		var cell = Vector2i(index % COLUMNS, floori(index / float(COLUMNS)))
		sheet.blit_rect(picture, Rect2i(Vector2i.ZERO, THUMBNAIL), cell * THUMBNAIL)
	save_picture(sheet, "examples")


func _check_example(example):
	seed(1)
	var view = make_view(SIZE)
	view.render_target_update_mode = SubViewport.UPDATE_DISABLED
	view.add_child(load("res://examples/%s/%s.tscn" % [example, example]).instantiate())
	RenderingServer.render_loop_enabled = false
	await frames(160)
	RenderingServer.render_loop_enabled = true
	view.process_mode = PROCESS_MODE_DISABLED
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var picture = await capture(view)
	# Each class in turn, so that one cannot stand in for the other.
	var shown = picture
	var checked = 0
	for type in ["Throng2D", "ActiveAnimation"]:
		var nodes = view.find_children("*", type, true, false).filter(func(node): return node.is_visible_in_tree())
		if nodes:
			nodes.map(func(node): node.hide())
			var without = await capture(view)
			check(without.get_data() != shown.get_data(), "%s: its %s draws nothing" % [example, type])
			shown = without
			checked += 1
	check(checked > 0, "%s uses Throng" % example)
	eq(take_errors(), [], example)
	view.free()
	return picture
