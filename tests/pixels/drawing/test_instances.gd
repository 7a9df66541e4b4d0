extends ThrongTest
## Four sprites to an instance, with the few that differ among them, under TAA and with the shaders that games have.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const INCLUDE = '#include "res://addons/throng/throng.gdshaderinc"\n'

var twins


func before_each():
	twins = Twins.new(self)


func after_each():
	get_tree().root.use_taa = false
	get_tree().root.scaling_3d_mode = Viewport.SCALING_3D_MODE_BILINEAR


## One in seven is tinted, turned or scaled. One kind has an offset, a scale and a color of its own.
func add_mixed_crowd(count = 61):
	var art = Art.patterned(Vector2i(8, 10), 0.0, 20)
	var looks = [
		{}, {"offset": Vector2(2, -3), "centered": false, "self_modulate": Color(1, 0.5, 1, 0.5)}, {"flip_v": true}
	]
	var owns = [
		{"modulate": Color(1.5, 0.5, 0.25, 0.75)},
		{"rotation": PI / 2},
		{"scale": Vector2(-2, 3), "rotation": PI, "modulate": Color.GREEN},
	]
	for at in count:
		var own = {"frame": at % 20, "flip_h": at % 5 == 0}.merged(owns[at / 7 % 3] if at % 7 == 3 else {})
		twins.add(art, Vector2(8 + at * 37 % 80, 8 + at * 23 % 80), own, looks[at / 40 + at / 55])


func use_material(code):
	twins.set_all(twins.crowds.slice(1), {"material": Art.material(code)})


func test_the_few_that_differ_keep_their_places_under_any_transform():
	add_mixed_crowd()
	save_picture((await twins.agree("upright", 1))[1], "drawing_mixed_instances")
	var multimesh = twins.crowds[1].multimesh
	check(multimesh.visible_instance_count < 33 and not multimesh.use_colors, "they are grouped")
	for sorted in [false, true]:
		twins.set_all(twins.crowds, {"y_sort_enabled": sorted})
		for basis in [[0, 1, -1, 0, 100], [-2, 0, 0, 1, 150]]:
			var transform = Transform2D(Vector2(basis[0], basis[1]), Vector2(basis[2], basis[3]), Vector2(basis[4], 0))
			twins.set_all(twins.roots, {"transform": transform})
			await twins.agree("%s, sorted: %s" % [transform, sorted], 1)


func test_a_throng_that_is_scaled_under_physics_interpolation():
	add_mixed_crowd()
	get_tree().physics_interpolation = true
	await frames(3)
	twins.set_all(twins.crowds, {"scale": Vector2(2, 2)})
	for shot in 4:
		await twins.agree("frame %d" % shot, 1, 0.01)


func test_every_upload_shows_while_a_viewport_wants_motion_vectors():
	var unit = twins.add(Art.patterned(), Vector2(10, 20))
	var root = get_tree().root
	var modes = [{"use_taa": true}, {"use_taa": false, "scaling_3d_mode": Viewport.SCALING_3D_MODE_FSR2}]
	await twins.agree("before")
	# Only Forward+ has either.
	for mode in modes if RenderingServer.get_current_rendering_method() == "forward_plus" else []:
		twins.set_all([root], mode)
		for step in 3:
			twins.set_all([unit[0], unit[2]], {"position": unit[0].position + Vector2(10, 0)})
			twins.crowds[1].set_unit_position(unit[1], unit[0].position)
			await twins.agree("%s, step %d" % [mode, step])
		for at in 100:
			twins.add(unit[0].sprite_frames, Vector2(at, 60 + 10 * modes.find(mode)))
		await twins.agree("%s, in a new buffer" % mode)


func test_the_include_takes_four_varyings():
	var include = load("res://addons/throng/throng.gdshaderinc").code
	eq(RegEx.create_from_string("(?m)^varying (flat |highp )*u?vec4 \\w+;").search_all(include).size(), 4)
	eq(RegEx.create_from_string("(?m)^\\s*varying ").search_all(include).size(), 4)
	add_mixed_crowd(10)
	use_material(
		(
			"varying float own;\n#define THRONG_VERTEX own = 1.0\n%svoid fragment() { COLOR = THRONG_COLOR * own; }"
			% INCLUDE
		)
	)
	await twins.agree("with one of the game's", 1)


func test_vertex_statements_see_each_sprites_own_transform():
	add_mixed_crowd()
	var sway = "VERTEX.x += mod(round(MODEL_MATRIX[3].y), 3.0) * size"
	var transform = "VERTEX = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy + vec2(size, 0.0)"
	# The engine's sprite has its offset in VERTEX, where ours has it in MODEL_MATRIX.
	for unit in twins.units.slice(40):
		unit[0].hide()
		unit[2].hide()
		twins.crowds[1].despawn(unit[1])
	for case in [["", sway], ["render_mode skip_vertex_transform;\n", transform]]:
		var head = case[0] + "uniform float size = 2.0;\nuniform vec4 color;\n"
		var engines = Art.material(head + "void vertex() { %s; }" % case[1])
		twins.set_all(twins.units.map(func(unit): return unit[0]), {"material": engines})
		use_material(
			head + "#define THRONG_VERTEX %s\n%svoid fragment() { COLOR = THRONG_COLOR; }" % [case[1], INCLUDE]
		)
		await twins.agree(case[1], 1)
	var own = "render_mode world_vertex_coords;\nuniform float size = 2.0;\n#define THRONG_VERTEX %s\n" % transform
	use_material(own + INCLUDE + "void fragment() { COLOR = THRONG_COLOR; }")
	await twins.agree("a shader may name world_vertex_coords too", 1)


func test_a_shader_with_the_include_also_draws_an_ordinary_sprite():
	var sprites = twins.add_each(func(): return Art.sprite(Color.WHITE, Vector2(30, 30)))
	twins.set_all(sprites, {"texture": Art.texture(Art.pattern(Vector2i(12, 16))), "modulate": Color.YELLOW})
	sprites[0].material = Art.material("void vertex() { VERTEX.y += 3.0; } void fragment() { COLOR.b = UV.x; }")
	var code = "#define THRONG_VERTEX VERTEX.y += 3.0\n%svoid fragment() { COLOR = THRONG_COLOR; COLOR.b = throng_uv.x; }"
	twins.set_all(sprites.slice(1), {"material": Art.material(code % INCLUDE)})
	await twins.agree("", 1)
