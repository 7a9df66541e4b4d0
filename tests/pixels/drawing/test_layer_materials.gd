extends ThrongTest
## A baked layer's own material, texture filter and light mask, against the same scenes as nodes of the engine.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const INCLUDE = '#include "res://addons/throng/throng.gdshaderinc"\n'
const OUTLINE = """
uniform vec4 color : source_color = vec4(1.0, 1.0, 0.0, 1.0);
float alpha(sampler2D sheet, vec2 at) { return texture(sheet, at).a; }
void fragment() {
	vec2 size = TEXTURE_PIXEL_SIZE;
	float near = alpha(TEXTURE, UV + vec2(size.x, 0.0)) + alpha(TEXTURE, UV - vec2(0.0, size.y));
	if (COLOR.a == 0.0 && near > 0.0) { COLOR = color; } else { COLOR.r *= UV.x; }
}"""
const WHITEN = "uniform float amount; void fragment() { COLOR.rgb = mix(texture(TEXTURE, UV).rgb, vec3(1.0), amount); }"

var views
var crowd
var throng


func before_each():
	views = [make_view(Vector2i(128, 96)), make_view(Vector2i(128, 96))]
	crowd = Node2D.new()
	throng = Throng2D.new()
	for at in 2:
		views[at].add_child(Art.sprite(Color(0.3, 0.4, 0.5), Vector2(64, 48), Vector2i(128, 96)))
		views[at].add_child([crowd, throng][at])
		[crowd, throng][at].y_sort_enabled = true


## An enemy scene with one sprite.
func kind(art, settings = {}, root_settings = {}):
	var root = Node2D.new()
	var sprite = AnimatedSprite2D.new()
	sprite.sprite_frames = art
	sprite.speed_scale = 0.0
	for property in settings:
		sprite.set(property, settings[property])
	for property in root_settings:
		root.set(property, root_settings[property])
	root.add_child(sprite)
	return Twins.pack(root)


func add(scene, place):
	var node = scene.instantiate()
	node.position = place
	crowd.add_child(node)
	return throng.spawn(scene, place)


func agree(title = ""):
	var wanted = await capture(views[0])
	var got = await capture(views[1])
	same_pixels(got, wanted, 1, title)
	return got


func fixed(blend_mode, light_mode = CanvasItemMaterial.LIGHT_MODE_NORMAL):
	var material = CanvasItemMaterial.new()
	material.blend_mode = blend_mode
	material.light_mode = light_mode
	return material


## The second of two frames on one sheet, with a transparent border.
func bordered(hue = 0.0):
	var sheet = Art.filled(Vector2i(40, 20), Color.TRANSPARENT)
	for x in [2, 22]:
		sheet.blit_rect(Art.pattern(Vector2i(16, 16), hue), Rect2i(0, 0, 16, 16), Vector2i(x, 2))
	return Art.frames_of([Art.part(Art.texture(sheet), Rect2(20, 0, 20, 20))])


func test_blend_and_light_modes_sort_together_and_follow_edits():
	var materials = range(5).map(fixed) + [fixed(0, 1), fixed(0, 2), null]
	for at in materials.size():
		var scene = kind(Art.patterned(Vector2i(24, 24), 0.1 * at), {"material": materials[at]})
		add(scene, Vector2(16 + 13 * at, 20 + 7 * (at % 3)))
		add(scene, Vector2(16 + 13 * at, 70 - 5 * (at % 4)))
	await agree("unlit")
	for view in views:
		view.add_child(Art.light(Vector2(90, 30), 50, 0.0, Color.DARK_ORANGE))
	materials[0].blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	save_picture(await agree("lit and edited"), "drawing_layer_materials")


func test_an_ordinary_shader_sees_its_own_texture_and_parameters():
	var material = Art.material(OUTLINE)
	add(kind(bordered(), {"material": material}), Vector2(20, 20))
	add(kind(bordered(0.5), {"use_parent_material": true}, {"material": material}), Vector2(30, 26))
	add(kind(bordered()), Vector2(60, 20))
	save_picture(await agree("defaults"), "drawing_layer_outline")
	material.set_shader_parameter("color", Color.RED)
	await agree("a parameter")
	material.shader.code = "shader_type canvas_item; render_mode blend_add;"
	await agree("edited code")


func test_neighbors_with_one_material_share_a_draw_and_still_flash():
	var material = Art.material(WHITEN)
	material.set_shader_parameter("amount", 0.5)
	var kinds = [0.0, 0.5].map(func(hue): return kind(Art.patterned(Vector2i(12, 16), hue), {"material": material}))
	var additive = [0.0, 0.5].map(func(hue): return kind(bordered(hue), {"material": fixed(1)}))
	var ids = range(10).map(func(at): return add(kinds[at % 2], Vector2(10 + 11 * at, 10 + at)))
	for at in 10:
		add(additive[at % 2], Vector2(10 + 11 * at, 50 + at))
	await agree()
	eq(throng.get_stats().batches, 2)
	throng.flash_color = Color.BLUE
	throng.flash(ids[0], 1.0)
	eq((await capture(views[1])).get_pixel(8, 10), Color.BLUE)


func test_a_shader_with_the_include_takes_the_place_of_the_throngs():
	var paint = func(color): return Art.material(INCLUDE + "void fragment() { COLOR = vec4(%s, 1.0); }" % color)
	throng.material = paint.call("1.0, 0.0, 0.0")
	var own = paint.call("0.0, 1.0, throng_custom")
	own.set_shader_parameter("throng_margin", 4.0)
	throng.spawn(kind(Art.patterned()), Vector2(20, 20))
	throng.set_unit_custom(throng.spawn(kind(Art.patterned(), {"material": own}), Vector2(-8, 20)), 1.0)
	var picture = await capture(views[1])
	eq([picture.get_pixel(20, 20), picture.get_pixel(1, 20)], [Color.RED, Color.CYAN])


func test_a_material_that_is_local_to_its_scene_outlives_the_bake():
	var material = fixed(CanvasItemMaterial.BLEND_MODE_SUB)
	material.resource_local_to_scene = true
	add(kind(Art.patterned(), {"material": material}), Vector2(20, 20))
	await frames(3)
	await agree()


func test_texture_filter_and_light_mask():
	var image = Art.filled(Vector2i(8, 8), Color.WHITE)
	image.fill_rect(Rect2i(2, 2, 4, 4), Color.RED)
	var art = Art.frames_of([Art.texture(image)])
	var large = {"scale": Vector2(4, 4)}
	add(kind(art, large), Vector2(20, 20))
	add(kind(art, large, {"texture_filter": CanvasItem.TEXTURE_FILTER_LINEAR}), Vector2(60, 20))
	add(kind(art, large.merged({"light_mask": 2})), Vector2(100, 20))
	for view in views:
		view.add_child(Art.light(Vector2(64, 20), 128, 0.0, Color.DARK_GREEN))
	await agree()


func test_a_shader_with_its_own_vertex_function_is_named_once_and_not_used():
	expect_warning("Move those statements to THRONG_VERTEX")
	var scene = kind(Art.patterned(), {"material": Art.material("void vertex() { VERTEX.x += 0.0; }")})
	add(scene, Vector2(20, 20))
	add(scene, Vector2(50, 20))
	await agree()
