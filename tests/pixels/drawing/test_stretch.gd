extends ThrongTest
## The main window shows the whole crowd under every stretch mode, aspect and scale.

const Art := preload("art.gd")
const GAME_SIZE = Vector2i(160, 90)
const SETTINGS = [
	"content_scale_size",
	"content_scale_mode",
	"content_scale_aspect",
	"content_scale_stretch",
	"content_scale_factor",
	"size",
]

var window
var saved = {}
var sprites = Node2D.new()
var throng = Throng2D.new()


func before_each():
	window = get_window()
	for setting in SETTINGS:
		saved[setting] = window.get(setting)
	add_grid()
	window.content_scale_size = GAME_SIZE


func after_each():
	for setting in SETTINGS:
		window.set(setting, saved[setting])
	await frames(3)


## Covers more than any of the windows shows, so that each edge of the screen has units across it.
func add_grid():
	var art = Art.solid(Color.RED, Vector2i(12, 12))
	for at in 36 * 26:
		var sprite = AnimatedSprite2D.new()
		sprite.sprite_frames = art
		sprite.position = Vector2(at % 36 - 18, at / 36 - 13) * 16.0 + Vector2(0.2, 0.3)
		sprites.add_child(sprite)
	add_child(sprites)
	add_child(throng)
	throng.spawn_many(art, sprites.get_children().map(func(sprite): return sprite.position))
	add_child(Camera2D.new())


func picture_of(shown):
	sprites.visible = shown == sprites
	throng.visible = shown == throng
	await RenderingServer.frame_post_draw
	var picture = window.get_texture().get_image()
	await frames(1)
	return picture


func compare(mode, aspect, size, stretch = Window.CONTENT_SCALE_STRETCH_FRACTIONAL, factor = 1.0):
	window.content_scale_mode = mode
	window.content_scale_aspect = aspect
	window.content_scale_stretch = stretch
	window.content_scale_factor = factor
	window.size = size
	await frames(3)
	var title = "mode %d, aspect %d, stretch %d, factor %s, %s" % [mode, aspect, stretch, factor, size]
	eq(window.size, size, title)
	var wanted = await picture_of(sprites)
	same_pixels(await picture_of(throng), wanted, 0, title)
	var cells = (window.get_visible_rect().size / 16.0).floor()
	var drawn = throng.get_stats().drawn
	check(drawn >= cells.x * cells.y and drawn <= (cells.x + 2) * (cells.y + 2), "%s: %d drawn" % [title, drawn])


func compare_aspects(mode):
	for size in [Vector2i(480, 180), Vector2i(320, 300)]:
		for aspect in Window.CONTENT_SCALE_ASPECT_EXPAND + 1:
			await compare(mode, aspect, size)
	await compare(mode, Window.CONTENT_SCALE_ASPECT_KEEP, Vector2i(400, 250), Window.CONTENT_SCALE_STRETCH_INTEGER)
	for factor in [0.5, 2.0]:
		await compare(mode, Window.CONTENT_SCALE_ASPECT_KEEP, Vector2i(320, 300), 0, factor)


func test_the_viewport_mode():
	await compare_aspects(Window.CONTENT_SCALE_MODE_VIEWPORT)


func test_the_canvas_items_mode():
	await compare_aspects(Window.CONTENT_SCALE_MODE_CANVAS_ITEMS)


func test_no_stretching():
	for factor in [1.0, 2.0]:
		await compare(Window.CONTENT_SCALE_MODE_DISABLED, Window.CONTENT_SCALE_ASPECT_KEEP, Vector2i(400, 250), 0, factor)


func test_a_canvas_layer_between_black_bars():
	var layer = CanvasLayer.new()
	layer.offset = Vector2(40, 20)
	add_child(layer)
	sprites.reparent(layer, false)
	throng.reparent(layer, false)
	for following in [false, true]:
		layer.follow_viewport_enabled = following
		for mode in [Window.CONTENT_SCALE_MODE_CANVAS_ITEMS, Window.CONTENT_SCALE_MODE_VIEWPORT]:
			await compare(mode, Window.CONTENT_SCALE_ASPECT_KEEP, Vector2i(480, 180))
