extends ThrongTest
## A spawned scene has the pixels of the instantiated one, as both play.

const Kit = preload("res://behaviour/kit.gd")
const Shapes = preload("res://fixtures/enemies/shapes.gd")
const SIZE = Vector2i(64, 64)
const SPOT = Vector2(32, 32)


## Compares them half way through each tenth of a second, where the two clocks cannot disagree about the frame.
func same_baked_as_instantiated(root, title):
	var scene = Kit.pack(root)
	var views = [make_view(SIZE), make_view(SIZE)]
	views[0].add_child(Kit.with(scene.instantiate(), {"position": SPOT}))
	var throng = Throng2D.new()
	views[1].add_child(throng)
	throng.spawn(scene, SPOT)
	var seen = {}
	await frames(2)
	for tenth in 5:
		await RenderingServer.frame_post_draw
		var pictures = views.map(func(view): return view.get_texture().get_image())
		same_pixels(pictures[1], pictures[0], 1, "%s, tenth %d" % [title, tenth])
		seen[pictures[0].get_data()] = true
		if tenth == 2:
			save_picture(pictures[1], "enemy-" + title)
		await frames(6)
	return seen.size()


func test_a_shadow_a_puff_and_a_sprite():
	check(await same_baked_as_instantiated(Shapes.shadow_puff_and_sprite(), "shadow") > 1)


func test_legs_body_and_head():
	check(await same_baked_as_instantiated(Shapes.legs_body_and_head(), "parts") > 1)


func test_legs_body_and_head_as_active_animations():
	check(await same_baked_as_instantiated(Shapes.legs_body_and_head(ActiveAnimation.new), "active") > 1)


func test_parts_ordered_by_y_and_z():
	check(await same_baked_as_instantiated(Shapes.ordered_by_y_and_z(), "ordered") > 1)


func test_one_keyed_sheet():
	check(await same_baked_as_instantiated(Shapes.one_keyed_sheet(), "keyed") > 1)


func test_keyed_strips_and_poses():
	check(await same_baked_as_instantiated(Shapes.keyed_strips_and_poses(), "poses") > 3)


func test_blended_frames():
	check(await same_baked_as_instantiated(Shapes.blended_frames(), "blended") > 2)


func test_a_keyed_animated_sprite_and_art_with_pivots():
	check(await same_baked_as_instantiated(Shapes.keyed_animated_sprite(), "keyed-animated") > 1)


func test_one_still_sprite():
	eq(await same_baked_as_instantiated(Shapes.one_still_sprite(), "still"), 1)


func test_a_controller_with_sprites_beside_it():
	check(await same_baked_as_instantiated(Shapes.controller_with_sprites_beside_it(), "controller") > 1)


func test_a_unit_that_turns_is_mirrored_whole():
	var scene = Kit.pack(Shapes.legs_body_and_head())
	var views = [make_view(SIZE), make_view(SIZE)]
	var turned = Kit.with(scene.instantiate(), {"position": SPOT, "scale": Vector2(-1, 1)})
	views[0].add_child(turned)
	turned.process_mode = PROCESS_MODE_DISABLED
	var throng = Kit.throng(views[1])
	throng.set_unit_facing(throng.spawn(scene, SPOT), Vector2.LEFT)
	throng.advance(0.0)
	same_pixels(await capture(views[1]), await capture(views[0]), 1)
