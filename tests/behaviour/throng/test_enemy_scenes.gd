extends ThrongTest
## Scenes with none of Throng's nodes. tests/pixels/drawing/test_enemy_scenes.gd compares their pictures.

const Kit = preload("res://behaviour/kit.gd")
const Shapes = preload("res://fixtures/enemies/shapes.gd")

var throng


func before_each():
	throng = Kit.throng(self)


func spawn(root):
	return throng.spawn(Kit.pack(root), Vector2.ZERO)


func shape(parent, made, properties = {}):
	return Shapes.add(parent, CollisionShape2D.new(), "Shape", {"shape": made}.merged(properties))


func test_the_sprite_with_the_states_clips_speaks_for_the_unit():
	var id = spawn(Shapes.shadow_puff_and_sprite())
	eq(throng.get_unit_animation(id), &"Idle")
	throng.set_unit_velocity(id, Vector2.LEFT)
	throng.advance(0.15)
	eq([throng.get_unit_animation(id), throng.get_unit_frame(id), throng.get_unit_flip_h(id)], [&"Run", 1, true])
	var heard = Kit.listen(throng)
	throng.set_unit_health(id, 0.0)
	throng.advance(0.5)
	eq(heard, ["exited move", "entered death", "finished Die"])
	await frames(2)
	eq(throng.get_stats().drawn, 3)


func test_a_players_animations_are_clips_and_its_method_keys_events():
	var id = spawn(Shapes.one_keyed_sheet())
	var heard = Kit.listen(throng)
	throng.hold(id, &"attack")
	throng.advance(0.199)
	eq([throng.get_unit_animation(id), Kit.drain(heard)], [&"attack", ["exited idle", "entered attack"]])
	throng.advance(0.002)
	eq([throng.get_unit_frame(id), Kit.drain(heard)], [2, ["event get_name"]])
	throng.set_unit_health(id, 0.0)
	throng.advance(0.19)
	eq(Kit.drain(heard), ["exited attack", "entered death"])
	throng.advance(0.02)
	eq(heard, ["event get_path", "finished death"], "a key at the very end")
	expect_error("no animation with name 'RESET'")
	throng.play(id, &"RESET")


func test_a_method_key_is_reported_once_however_many_sprites_are_keyed():
	var body = Node2D.new()
	for part in ["A", "B"]:
		Shapes.add(body, Sprite2D.new(), part, {"texture": Shapes.sheet(2), "hframes": 2})
	var keys = {"A:frame": [0, 1], "%B:frame": [1, 0], ".": [null, &"step"]}
	Shapes.player(body, {"walk": Shapes.animation(0.2, keys, Animation.LOOP_PINGPONG)}, {"speed_scale": 2.0})
	spawn(body)
	var heard = Kit.listen(throng)
	throng.advance(0.19)
	eq(Kit.drain(heard), ["event step"])
	throng.advance(0.02)
	eq(heard, ["looped walk"], "there and back, at twice the speed")


func test_a_sprite_with_no_clip_for_a_state_plays_the_one_it_is_on():
	var body = Node2D.new()
	Shapes.still(body, "Shadow", 0.5)
	Shapes.animated(body, "Sprite", ["spin", "glow"], 0.0)
	var id = spawn(body)
	throng.set_unit_velocity(id, Vector2.ONE)
	throng.advance(0.15)
	eq([throng.get_unit_animation(id), throng.get_unit_frame(id)], [&"spin", 1])


func test_a_controller_with_no_layers_of_its_own_takes_the_scenes_sprites():
	var body = Shapes.one_keyed_sheet()
	Shapes.add(body, AnimatorController.new(), "Animator", {"health": 7.0, "move_animation": &"attack"})
	var id = spawn(body)
	throng.set_unit_velocity(id, Vector2.ONE)
	throng.advance(0.0)
	eq([throng.get_unit_health(id), throng.get_unit_animation(id)], [7.0, &"attack"])


func test_the_bodys_first_shape_gives_the_radius():
	var shapes = [
		Kit.with(CircleShape2D.new(), {"radius": 5.0}),
		Kit.with(CapsuleShape2D.new(), {"radius": 6.0, "height": 30.0}),
		Kit.with(RectangleShape2D.new(), {"size": Vector2(40, 14)}),
	]
	var radii = []
	for made in shapes:
		var body = Shapes.one_keyed_sheet()
		shape(body, made)
		radii.append(throng.get_unit_radius(spawn(body)))
	var scaled = Kit.with(Shapes.one_keyed_sheet(), {"scale": Vector2(-2, 2)})
	shape(Shapes.add(scaled, Area2D.new(), "Sight"), Kit.with(CircleShape2D.new(), {"radius": 300.0}))
	shape(scaled, shapes[0])
	expect_warning("without Sight (Area2D), Shape (CollisionShape2D):")
	eq(radii + [throng.get_unit_radius(spawn(scaled))], [5.0, 6.0, 7.0, 10.0])


func test_one_warning_lists_all_that_is_not_carried():
	var body = Shapes.one_keyed_sheet()
	var library = body.get_node("AnimationPlayer").get_animation_library(&"")
	library.add_animation(&"flash", Shapes.animation(0.2, {"Sprite:modulate": [Color.RED], "Gone:frame": [1]}))
	Shapes.add(body, AudioStreamPlayer2D.new(), "Voice")
	Shapes.still(Shapes.add(body, CanvasLayer.new(), "Hud"), "Icon", 0.0)
	var lost = "without the tracks 'Gone:frame' and 'Sprite:modulate' of AnimationPlayer, Voice (AudioStreamPlayer2D), "
	expect_warning(lost + "Hud (CanvasLayer), Icon (Sprite2D):")
	spawn(body)
	await frames(2)
	eq(throng.get_stats().drawn, 2)


func test_a_scene_whose_script_sets_its_art_is_refused():
	expect_error("none of its sprites has a texture")
	eq(spawn(Sprite2D.new()), 0)


func test_an_active_animation_below_a_control_is_still_the_unit():
	var root = Node2D.new()
	Shapes.add(root, Control.new(), "Panel").add_child(Kit.picture(Kit.FOUR, {"autoplay": "move"}))
	eq(throng.get_unit_animation(spawn(root)), &"move")


func test_keys_of_the_wrong_type_or_range_are_harmless():
	var body = Node2D.new()
	Shapes.add(body, Sprite2D.new(), "Sprite", {"texture": Shapes.sheet(2), "hframes": 2, "scale": Vector2(1, 0)})
	var keys = {"Sprite:frame": [-5, 99, "x"], "Sprite:hframes": [0, 1 << 30], "Sprite:position": [Vector2.INF, 3]}
	Shapes.player(body, {"idle": Shapes.animation(0.3, keys), "walk": Shapes.animation(0.001, {})})
	var id = spawn(body)
	throng.advance(0.15)
	await frames(2)
	eq([throng.get_unit_animation(id), throng.get_unit_frame(id)], [&"idle", 1])
