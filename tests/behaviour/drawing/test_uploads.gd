extends ThrongTest
## What is in the buffers, and when it is sent. A run with no window does the same work as one with.

var art
var throng


func before_each():
	var sheet = ImageTexture.create_from_image(Image.create_empty(32, 8, false, Image.FORMAT_RGBA8))
	art = ThrongSheets.from_grid(sheet, Vector2i(8, 8), {"move": {"first": 0, "count": 4}})
	throng = Throng2D.new()
	add_child(throng)


func after_each():
	get_viewport().canvas_transform = Transform2D()


func spawn(count):
	return throng.spawn_many(art, range(count).map(func(at): return Vector2(20 + at % 200, 20 + at % 101)))


func stat(key):
	return throng.get_stats()[key]


func uploads_in(count):
	await frames(3)
	var before = stat("uploads")
	await frames(count)
	return stat("uploads") - before


func test_exactly_those_that_live_are_in_the_buffers():
	for count in [1, 5000, 1, 100_000, 0]:
		throng.clear()
		spawn(count)
		await frames(2)
		eq(stat("drawn"), count)
		check(stat("batches") <= ceili(count / 4096.0))


func test_hidden_and_distant_units_are_not():
	var ids = spawn(30)
	throng.set_unit_visible_many(ids.slice(0, 10), false)
	throng.set_unit_position_many(ids.slice(10, 15), Vector2(5000, 0))
	await frames(2)
	eq(stat("drawn"), 15)
	throng.cull_offscreen = false
	await frames(2)
	eq(stat("drawn"), 20)
	throng.hide()
	await frames(2)
	eq([stat("drawn"), stat("batches")], [0, 0])


func test_the_view_is_as_large_as_the_project_says():
	throng.spawn_many(art, [Vector2(310, 170), Vector2(-150, -80), Vector2(-150, 80), Vector2(340, 0)])
	await frames(2)
	eq(stat("drawn"), 1)
	add_child(Camera2D.new())
	await frames(2)
	eq(stat("drawn"), 2)


func test_a_paused_crowd_uploads_nothing_until_it_is_changed():
	var ids = spawn(500)
	throng.set_unit_velocity_many(ids, Vector2(5, 0))
	for interpolated in [false, true]:
		get_tree().paused = false
		get_tree().physics_interpolation = interpolated
		throng.process_callback = Throng2D.PROCESS_PHYSICS if interpolated else Throng2D.PROCESS_IDLE
		eq(await uploads_in(5), 5)
		get_tree().paused = true
		eq(await uploads_in(10), 0)
		var before = stat("uploads")
		throng.set_unit_tint(ids[0], Color(randf(), 0, 0))
		await frames(2)
		eq(stat("uploads"), before + 1)


func test_an_unchanged_crowd_uploads_nothing():
	throng.y_sort_enabled = true
	throng.set_unit_speed_scale_many(spawn(500), 0.0)
	var sprite = ActiveAnimation.new()
	sprite.sprite_frames = art
	sprite.animation = &"move"
	throng.add_child(sprite)
	eq(await uploads_in(10), 0)
	var before = stat("uploads")
	get_viewport().canvas_transform = Transform2D(0, Vector2(3, 3))
	throng.modulate = Color.RED
	await frames(2)
	eq(stat("uploads"), before, "all of it is still in view")
	sprite.free()
	await frames(2)
	before = stat("uploads")
	throng.self_modulate = Color.BLUE
	await frames(2)
	eq(stat("uploads"), before, "self_modulate, which is for baked units only")


func test_art_that_leaves_the_atlas_makes_no_other_crowd_upload():
	throng.set_unit_speed_scale_many(spawn(500), 0.0)
	var other = Throng2D.new()
	add_child(other)
	var sheet = ImageTexture.create_from_image(Image.create_empty(16, 8, false, Image.FORMAT_RGBA8))
	other.spawn(ThrongSheets.from_grid(sheet, Vector2i(8, 8), {"idle": {"first": 0, "count": 2}}), Vector2(30, 30))
	await frames(2)
	eq(other.get_stats().drawn, 1)
	other.free()
	var watched = weakref(sheet)
	sheet = null
	eq(await uploads_in(300), 0, "the atlas looks for unused art every 120 frames")
	eq(watched.get_ref(), null)


func test_a_passing_sprite_uploads_only_the_batches_beside_it():
	throng.y_sort_enabled = true
	throng.process_callback = Throng2D.PROCESS_MANUAL
	spawn(2000)
	for at in 9:
		throng.add_child(Sprite2D.new())
		throng.get_child(at).position.y = 30.5 + 10 * at
	await frames(2)
	eq(stat("batches"), 10)
	var before = stat("uploads")
	throng.get_child(4).position.y += 2
	await frames(2)
	eq(stat("uploads"), before + 2)


func test_nodes_that_draw_nothing_do_not_cut_the_crowd():
	throng.y_sort_enabled = true
	for at in 100:
		var body = CharacterBody2D.new()
		var controller = AnimatorController.new()
		var layer = ActiveAnimation.new()
		layer.sprite_frames = art
		body.position = Vector2(50, at + 10)
		controller.add_child(layer)
		body.add_child(controller)
		body.add_child(CollisionShape2D.new())
		throng.add_child(body)
	await frames(2)
	eq([stat("drawn"), stat("batches")], [100, 1])


func test_a_throng_draws_again_after_leaving_the_tree_and_a_copy_shares_nothing():
	spawn(50)
	await frames(2)
	var copy = throng.duplicate()
	add_child(copy)
	remove_child(throng)
	eq(stat("drawn"), 0)
	await frames(2)
	add_child(throng)
	await frames(2)
	eq([stat("drawn"), copy.get_stats().drawn], [50, 0])
	eq([throng.get_child_count(true), copy.multimesh, throng.texture, throng.material], [0, null, null, null])


func test_a_flattened_throng_and_units_at_the_ends_of_space():
	throng.y_sort_enabled = true
	throng.cull_offscreen = false
	var ids = spawn(3000)
	throng.set_unit_position(ids[0], Vector2(1e14, -1e14))
	throng.set_unit_scale(ids[1], Vector2(1e14, 0))
	await frames(2)
	eq(stat("drawn"), 3000)
	throng.cull_offscreen = true
	throng.transform = Transform2D(Vector2.ZERO, Vector2.ZERO, Vector2.ZERO)
	await frames(2)
	eq(stat("drawn"), 0)


func test_a_texture_without_pixels_is_named_once():
	expect_warning("cannot read the pixels")
	art.set_frame(&"move", 0, MeshTexture.new())
	art.get_frame_texture(&"move", 0).image_size = Vector2(8, 8)
	spawn(5)
	await frames(5)
	eq(stat("drawn"), 5)


func test_the_first_batch_of_an_unsorted_throng_is_its_own_multimesh():
	var ids = spawn(400)
	throng.set_unit_speed_scale_many(ids, 0.0)
	await frames(2)
	eq(throng.multimesh.visible_instance_count, 100, "four units to an instance")
	var before = throng.multimesh.buffer.slice(8, 12)
	throng.set_unit_frame(ids[1], 2)
	throng.set_unit_flip_h(ids[2], true)
	await frames(2)
	var custom_data = throng.multimesh.buffer.slice(8, 12)
	check(custom_data[1] > before[1], "the frame is in the custom data")
	eq([custom_data[0], custom_data[2], custom_data[3]], [before[0], -before[2], before[3]], "and so is the flip")
	throng.y_sort_enabled = true
	await frames(2)
	eq(throng.multimesh, null)


func test_a_tint_takes_one_instance_for_as_long_as_it_lasts():
	var ids = spawn(400)
	throng.set_unit_tint(ids[200], Color.RED)
	await frames(2)
	eq([throng.multimesh.visible_instance_count, throng.multimesh.use_colors], [101, false])
	throng.set_unit_tint(ids[200], Color.WHITE)
	await frames(2)
	eq(throng.multimesh.visible_instance_count, 100)
