extends ThrongTest
## Colour, lights and the game's own shader.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const INCLUDE = '#include "res://addons/throng/throng.gdshaderinc"\n'

var twins


func before_each():
	twins = Twins.new(self)


func add_row(art, y = 20):
	for at in 4:
		twins.add(art, Vector2(20 + 28 * at, y), {"flip_h": at % 2 == 1}, {"flip_v": at > 1})


func darken():
	twins.set_all(twins.add_each(CanvasModulate.new), {"color": Color(0.25, 0.25, 0.3)})


func test_modulation_and_visibility_are_inherited():
	add_row(Art.patterned())
	twins.add(
		Art.patterned(), Vector2(30, 60), {"modulate": Color(2, 0.5, 1, 0.75)}, {"self_modulate": Color(1, 1, 0.5)}
	)
	twins.add_each(func(): return Art.sprite(Color.RED, Vector2(90, 60)), twins.views)
	twins.set_all(twins.roots, {"modulate": Color(1, 0.5, 1, 0.8), "self_modulate": Color.BLACK})
	twins.set_all(twins.crowds, {"modulate": Color(0.5, 1, 1)})
	await twins.agree("unsorted", 1)
	twins.sort_by_y()
	await twins.agree("sorted", 1)
	twins.set_all(twins.crowds.slice(1), {"self_modulate": Color(1, 1, 0.25)})
	for unit in twins.units:
		unit[0].self_modulate *= Color(1, 1, 0.25)
		# As with any child, the throng's does not reach a node.
		unit[2].self_modulate *= Color(1, 1, 0.25)
	await twins.agree("the throng's self_modulate", 1)
	for visible in [false, true]:
		twins.set_all(twins.roots, {"visible": visible})
		await twins.agree("visible: %s" % visible, 1)
	twins.set_all(twins.crowds, {"visibility_layer": 2})
	twins.set_all(twins.units.map(func(unit): return unit[0]), {"visibility_layer": 2})
	twins.set_all(twins.views, {"canvas_cull_mask": 1})
	await twins.agree("on a visibility layer that is not shown")


func test_tints_on_a_canvas_that_blends_in_linear_light():
	twins.add(Art.patterned(), Vector2(30, 60), {"modulate": Color(0.5, 0.7, 0.2)})
	twins.set_all(twins.views, {"use_hdr_2d": true})
	await twins.agree("", 1)


func test_a_flash_shows_its_colour_within_the_silhouette_and_ends():
	var image = Art.filled(Vector2i(16, 16), Color.TRANSPARENT)
	image.fill_rect(Rect2i(0, 0, 8, 16), Color.BLUE)
	var unit = twins.add(Art.frames_of([Art.texture(image)]), Vector2(20, 20))
	twins.add(Art.solid(Color.BLUE), Vector2(60, 20))
	var throng = twins.crowds[1]
	throng.flash(unit[1], 0.1)
	var picture = await capture(twins.views[1])
	eq(
		[picture.get_pixel(15, 20), picture.get_pixel(25, 20), picture.get_pixel(60, 20)],
		[Color.WHITE, picture.get_pixel(0, 0), Color.BLUE]
	)
	throng.flash_color = Color(1, 0, 0, 0.5)
	near((await capture(twins.views[1])).get_pixel(15, 20), Color(0.5, 0, 0.5), 0.01)
	await frames(6)
	await twins.agree("after the flash")


func test_lights_and_canvas_modulate():
	add_row(Art.patterned())
	darken()
	var lamps = twins.add_each(Art.light.bind(Vector2(40, 20), 50, 0.0, Color.ORANGE))
	twins.set_all(lamps, {"energy": 0.7})
	await twins.agree("lit", 1)
	twins.set_all(twins.crowds + twins.units.map(func(unit): return unit[0]), {"light_mask": 2})
	twins.set_all(twins.units.map(func(unit): return unit[2]), {"light_mask": 2})
	await twins.agree("masked", 1)


func test_a_flipped_normal_map_is_still_lit_from_the_left():
	add_row(Art.frames_of([Art.bumpy(Art.filled(Vector2i(16, 16), Color.WHITE))]))
	darken()
	twins.add_each(Art.light.bind(Vector2(-40, 20), 400, 20.0))
	var picture = (await twins.agree("", 2))[1]
	for x in [20, 48, 76, 104]:
		check(picture.get_pixel(x - 6, 20).r > picture.get_pixel(x + 6, 20).r + 0.2, "the unit at %d" % x)


func test_normal_maps_under_any_transform_beside_sheets_without():
	var shiny = Art.bumpy(Art.pattern(Vector2i(32, 16), 0.5))
	shiny.specular_texture = Art.texture(Art.filled(Vector2i(4, 4), Color.WHITE))
	shiny.specular_color = Color(1, 0.8, 0.6)
	shiny.specular_shininess = 0.2
	var bumpy = Art.frames_of([Art.bumpy(Art.pattern(Vector2i(16, 16))), Art.part(shiny, Rect2(8, 0, 16, 16))])
	add_row(Art.patterned())
	for at in 8:
		var own = {
			"frame": at / 4,
			"rotation": at * PI / 2,
			"scale": Vector2(-1 if at % 3 == 0 else 1, 1),
			"flip_h": at % 2 == 0
		}
		twins.add(bumpy, Vector2(20 + 28 * (at % 4), 46 + 24 * (at / 4)), own)
	darken()
	twins.set_all(twins.add_each(Art.light.bind(Vector2(50, 30), 200, 30.0)), {"energy": 0.8})
	twins.set_all(twins.add_each(DirectionalLight2D.new), {"rotation": 1.0, "height": 0.3, "energy": 0.5})
	save_picture((await twins.agree("upright", 3))[1], "drawing_normal_maps")
	twins.set_all(twins.crowds, {"transform": Transform2D(Vector2(0, 1), Vector2(1, 0), Vector2(10, -10))})
	await twins.agree("a mirrored throng", 3)
	twins.set_all(twins.views, {"canvas_transform": Transform2D(Vector2(0, 1), Vector2(-1, 0), Vector2(110, 0))})
	await twins.agree("and a turned camera", 3)


func test_forty_lights_over_a_large_sorted_crowd():
	twins.set_all(twins.views, {"size": Vector2i(400, 250)})
	twins.sort_by_y()
	darken()
	var art = Art.patterned(Vector2i(8, 8))
	for at in 2000:
		twins.add(art, Vector2(at * 37 % 400, at * 101 % 251))
	for at in 40:
		twins.add_each(
			Art.light.bind(Vector2(25 + 50 * (at % 8), 25 + 50 * (at / 8)), 30, 0.0, Color.from_hsv(at / 40.0, 0.6, 1))
		)
	save_picture((await twins.agree("", 1))[1], "drawing_forty_lights")
	check(twins.crowds[1].get_stats().batches <= 10)


func test_a_row_of_units_each_under_its_own_light():
	darken()
	var art = Art.solid(Color.WHITE, Vector2i(2, 2))
	for at in 24:
		twins.add(art, Vector2(4 + 5 * at, 20))
		twins.add_each(Art.light.bind(Vector2(4 + 5 * at, 20), 4))
	await twins.agree("", 1)


func test_the_addons_shader_draws_as_no_material_does():
	add_row(Art.patterned())
	darken()
	twins.add_each(Art.light.bind(Vector2(40, 20), 50))
	var shared = ShaderMaterial.new()
	shared.shader = load("res://addons/throng/throng.gdshader")
	twins.set_all(twins.crowds.slice(1), {"material": shared})
	await twins.agree("", 1)
	eq(shared.get_shader_parameter("throng_frames"), null, "nothing generated is in the resource")
	twins.set_all(twins.crowds.slice(1), {"material": Art.material(INCLUDE)})
	await twins.agree("the include alone", 1)


func test_a_dissolve_driven_by_custom():
	var throng = twins.crowds[1]
	twins.roots[1].material = Art.material(
		INCLUDE + "void fragment() { COLOR = THRONG_COLOR; COLOR.a *= step(throng_custom, throng_uv.x); }"
	)
	throng.use_parent_material = true
	var ids = throng.spawn_many(Art.solid(Color.RED), [Vector2(8, 8), Vector2(8, 28), Vector2(8, 48)])
	throng.set_unit_custom_many(ids, PackedFloat32Array([0.0, 0.25, 1.0]))
	var picture = await capture(twins.views[1])
	var red = func(y): return range(16).filter(func(x): return picture.get_pixel(x, y) == Color.RED).size()
	eq([8, 28, 48].map(red), [16, 12, 0])


func test_an_outline_has_room_round_the_frame_even_at_the_edge_of_the_view():
	var throng = twins.crowds[1]
	var code = """void fragment() {
		float near = THRONG_TEXEL(vec2(4.0, 0.0)).a + THRONG_TEXEL(vec2(-4.0, 0.0)).a;
		vec4 own = THRONG_COLOR;
		COLOR = mix(vec4(1.0, 1.0, 0.0, min(near, 1.0)), own, own.a);
	}"""
	throng.material = Art.material(
		"#define THRONG_MARGIN 4.0\n#define THRONG_VERTEX VERTEX.y += 20.0 * throng_custom\n" + INCLUDE + code
	)
	var ids = throng.spawn_many(Art.solid(Color.RED), [Vector2(40, 20), Vector2(-10, 20)])
	throng.set_unit_custom(ids[0], 1.0)
	var picture = await capture(twins.views[1])
	var grey = picture.get_pixel(127, 0)
	var row = [27, 28, 31, 32, 47, 48, 51, 52].map(func(x): return picture.get_pixel(x, 40))
	eq(row, [grey, Color.YELLOW, Color.YELLOW, Color.RED, Color.RED, Color.YELLOW, Color.YELLOW, grey])
	eq([picture.get_pixel(1, 20), picture.get_pixel(2, 20)], [Color.YELLOW, grey])


func test_a_material_that_cannot_draw_the_crowd_is_named_once_and_not_used():
	add_row(Art.patterned())
	expect_warning('#include "res://addons/throng/throng.gdshaderinc"', 3)
	for material in [
		CanvasItemMaterial.new(), ShaderMaterial.new(), Art.material("void fragment() { COLOR = vec4(1.0); }")
	]:
		twins.crowds[1].material = material
		await frames(2)
		await twins.agree()
	twins.crowds[1].material.shader.code = (
		"shader_type canvas_item;\n%svoid fragment() { COLOR = vec4(1.0); }" % INCLUDE
	)
	eq((await capture(twins.views[1])).get_pixel(20, 20), Color.WHITE, "it is used once it is mended")


## Enough nodes that they are read in several runs.
func test_nodes_follow_every_edit_of_themselves_and_their_containers():
	var ways = [twins.Way.ENGINE, twins.Way.NODES]
	var outer = twins.add_each(func(): return Node2D.new(), ways.map(func(way): return twins.crowds[way]))
	var inner = twins.add_each(func(): return Node2D.new(), outer)
	twins.set_all(twins.crowds, {"position": Vector2(3, 5), "z_index": 1})
	var groups = [outer, inner]
	for at in 30:
		var art = Art.patterned(Vector2i(12, 10 + 2 * (at % 3)))
		var pair = [AnimatedSprite2D.new(), ActiveAnimation.new()]
		twins.set_all(pair, {"sprite_frames": art, "position": Vector2(10 + 18 * (at % 6), 10 + 16 * (at / 6))})
		inner[0].add_child(pair[0])
		inner[1].add_child(pair[1])
		groups.append(pair)
	var edits = [
		[0, {"position": Vector2(4, 2)}],
		[1, {"modulate": Color.YELLOW, "self_modulate": Color.RED}],
		[31, {"self_modulate": Color.CYAN}],
		[20, {"position": Vector2(24, 44), "z_index": 1}],
		[0, {"z_index": 2}],
		[20, {"z_as_relative": false}],
		[31, {"top_level": true}],
		[0, {"position": Vector2(-2, 6)}],
		[31, {"top_level": false}],
		[1, {"top_level": true}],
	]
	for edit in edits:
		twins.set_all(groups[edit[0]], edit[1])
		var pictures = await twins.shoot()
		same_pixels(pictures[ways[1]], pictures[ways[0]], 1, str(edit))
