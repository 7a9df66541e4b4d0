extends SceneTree
## Run by test_gles.gd. It exits with 0 if frames from all over a large page are drawn as AnimatedSprite2D draws them.

const Art := preload("art.gd")
const Twins := preload("twins.gd")


func _initialize():
	await process_frame
	var twins = Twins.new(self)
	var pixels = Art.pattern(Vector2i(129, 129))
	var art = Art.frames_of(range(400).map(func(_at): return Art.texture(pixels)))
	for at in 400:
		twins.add(art, Vector2(at % 20 * 6, at / 20 * 4), {"frame": at}, {"centered": false})
	await frames(2)
	var pictures = await twins.shoot()
	var wrong = Twins.count_differences(pictures[0], pictures[1], 0) + Twins.count_differences(pictures[0], pictures[2], 0)
	print("driver %s, %d pixels differ" % [RenderingServer.get_current_rendering_driver_name(), wrong])
	quit(0 if wrong == 0 and Twins.count_colors(pictures[0]) > 10 else 1)


func make_view(size):
	var view = SubViewport.new()
	view.size = size
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.canvas_item_default_texture_filter = Viewport.DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	root.add_child(view)
	return view


func frames(count):
	for frame in count:
		await process_frame
