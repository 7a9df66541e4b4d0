extends ThrongTest
## A unit looks the same whether it is batched, draws itself below a throng, or has no throng.

const Art = preload("../drawing/art.gd")
const Kit = preload("../../behaviour/kit.gd")

var views = []
var throngs = []
## Batched, drawing itself, and with no throng.
var units = []


func before_each():
	var shadow = {"name": "Shadow", "inherit_effects": false, "hide_on_death": true, "position": Vector2(4, 14)}
	var bar = {"name": "Bar", "inherit_effects": false, "shows_health": true, "position": Vector2(0, -20)}
	bar.merge({"follows_state": false, "can_flip": false})
	var arts = [Art.patterned(Vector2i(24, 8), 0.5), Art.patterned(Vector2i(16, 24))]
	arts.append(Art.patterned(Vector2i(20, 6), 0.2, 5))
	for way in 3:
		views.append(make_view(Vector2i(64, 64)))
		var parent = Node2D.new() if way == 2 else Throng2D.new()
		views[way].add_child(parent)
		throngs.append(parent)
		units.append(Kit.with(AnimatorController.new(), {"position": Vector2(32, 32), "health": 4.0}))
		for layer in 3:
			var properties = [shadow, {"position": Vector2(3, 0)}, bar][layer].merged({"batching_enabled": way != 1})
			units[way].add_child(Kit.picture(arts[layer], properties))
		parent.add_child(units[way])


func shoot(title, ways = [1, 2]):
	await frames(1)
	await RenderingServer.frame_post_draw
	var images = views.map(func(view): return view.get_texture().get_image())
	for way in ways:
		same_pixels(images[way], images[0], 2, "%s, way %d" % [title, way])
	eq(units.map(func(unit): return unit.get_child(0).is_drawn_in_batch()), [true, false, false])
	return images[0]


func change(properties):
	for unit in units:
		Kit.with(unit, properties)


func test_tint_and_rotation_pass_by_a_layer_that_does_not_inherit_them():
	var plain = await shoot("plain")
	change({"modulate": Color.RED})
	var tinted = await shoot("tinted")
	eq(tinted.get_pixel(40, 12), plain.get_pixel(40, 12), "the bar")
	eq(tinted.get_pixel(38, 30).g, 0.0, "the body")
	change({"rotation": PI / 2, "velocity": Vector2.LEFT})
	eq((await shoot("turned and mirrored")).get_pixel(40, 12), plain.get_pixel(40, 12), "the bar")


func test_a_flash_reaches_a_sprite_that_draws_itself():
	var plain = await shoot("plain")
	for way in 2:
		throngs[way].flash(units[way].get_unit(), 0.1)
	var flashed = await shoot("flashed", [1])
	eq([flashed.get_pixel(38, 30), flashed.get_pixel(40, 12)], [Color.WHITE, plain.get_pixel(40, 12)])
	await frames(8)
	same_pixels(await shoot("after it"), plain, 0)


func test_health_picks_the_bars_frame_and_death_hides_the_shadow():
	var colors = {}
	var image
	for health in [4.0, 3.0, 2.0, 0.1, 0.0]:
		change({"health": health})
		image = await shoot("health %s" % health)
		colors[image.get_pixel(40, 13)] = true
	eq(colors.size(), 5, "each shows another frame")
	eq(image.get_pixel(46, 47), image.get_pixel(0, 0), "no shadow")


func test_a_sprite_that_draws_itself_takes_its_throngs_shader():
	var code = '#include "res://addons/throng/throng.gdshaderinc"\nvoid fragment() { COLOR = THRONG_COLOR.bgra; }'
	var plain = await shoot("plain")
	for way in 2:
		throngs[way].material = Art.material(code)
	var swapped = await shoot("with the shader", [1])
	near(swapped.get_pixel(38, 30).r, plain.get_pixel(38, 30).b, 0.01)
