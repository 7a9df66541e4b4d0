extends ThrongTest
## Baked layers that ignore the unit's effects, hide on its death, or show its health.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const BARS = [Color.BLACK, Color.RED, Color.YELLOW, Color.CYAN, Color.GREEN]

var view
var throng


func before_each():
	view = make_view(Vector2i(128, 96))
	throng = Throng2D.new()
	view.add_child(throng)


## A white body, and 20 pixels above it a layer with these settings. A crowd beside it keeps the instances grouped.
func spawn(art, settings, health = 1.0):
	var controller = AnimatorController.new()
	controller.health = health
	for layer_settings in [{"sprite_frames": Art.solid(Color.WHITE)}, settings.merged({"sprite_frames": art})]:
		var layer = ActiveAnimation.new()
		layer.position.y = -20 * controller.get_child_count()
		for property in layer_settings:
			layer.set(property, layer_settings[property])
		controller.add_child(layer)
	var kind = Twins.pack(controller)
	throng.spawn_many(kind, range(20).map(func(_at): return Vector2(110, 50)))
	return throng.spawn(kind, Vector2(40, 50))


func colors_at(points):
	var picture = await capture(view)
	return points.map(func(point): return picture.get_pixelv(point))


func test_tint_flash_and_rotation_pass_a_layer_by_but_scale_does_not():
	var id = spawn(Art.solid(Color.CYAN, Vector2i(16, 4)), {"inherit_effects": false})
	var points = [Vector2i(40, 50), Vector2i(33, 30)]
	throng.flash_color = Color.MAGENTA
	throng.flash(id, 0.03)
	eq(await colors_at(points), [Color.MAGENTA, Color.CYAN])
	await frames(3)
	throng.set_unit_tint(id, Color.RED)
	throng.set_unit_rotation(id, PI / 2)
	eq(await colors_at(points), [Color.RED, Color.CYAN])
	throng.set_unit_scale(id, Vector2(2, 2))
	eq(await colors_at([Vector2i(25, 10)]), [Color.CYAN])
	throng.set_unit_position(id, Vector2(40, 132))
	eq(await colors_at([Vector2i(25, 92)]), [Color.CYAN], "it is not culled with the turned body")


func test_a_layer_is_hidden_while_its_unit_is_dead():
	var id = spawn(Art.solid(Color.CYAN), {"hide_on_death": true})
	var points = [Vector2i(40, 50), Vector2i(40, 30), Vector2i(0, 0)]
	for health in [0.0, 1.0]:
		throng.set_unit_health(id, health)
		var colors = await colors_at(points)
		eq(colors.slice(0, 2), [Color.WHITE, Color.CYAN if health > 0.0 else colors[2]])


func test_a_bar_is_full_only_at_full_health_and_empty_only_at_none():
	var bars = Art.frames_of(BARS.map(func(color): return Art.texture(Art.filled(Vector2i(16, 4), color))))
	var id = spawn(bars, {"shows_health": true}, 100.0)
	for sorted in [false, true]:
		throng.y_sort_enabled = sorted
		for case in [[100, 4], [99, 3], [50, 2], [1, 1], [0, 0], [500, 4]]:
			throng.set_unit_health(id, case[0])
			eq(await colors_at([Vector2i(40, 30), Vector2i(110, 30)]), [BARS[case[1]], BARS[4]], "health %d" % case[0])
	throng.set_unit_health_cap(id, 400.0)
	throng.set_unit_health(id, 100.0)
	eq(await colors_at([Vector2i(40, 30)]), [BARS[1]])
