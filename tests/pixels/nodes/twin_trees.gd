extends RefCounted
## Builds one scene tree twice: from the engine's nodes, and with Throng's in their places. A node is a pair of the two.

const Art = preload("../drawing/art.gd")
const OURS = {"sprite": "ActiveAnimation", "throng": "Throng2D", "controller": "AnimatorController"}
const ENGINES = {"sprite": "AnimatedSprite2D", "throng": "Node2D", "controller": "Node2D"}

var test
var views = []
var root = []


func _init(owner, size = Vector2i(96, 96)):
	test = owner
	views = [test.make_view(size), test.make_view(size)]
	root = add(views, "Node2D")


## `type` is "sprite", "throng", "controller" or one of the engine's classes.
func make(type, properties = {}):
	var pair = [ClassDB.instantiate(ENGINES.get(type, type)), ClassDB.instantiate(OURS.get(type, type))]
	change(pair, properties)
	return pair


func add(parent, type, properties = {}):
	var pair = make(type, properties)
	for side in 2:
		parent[side].add_child(pair[side])
	return pair


func sprite(parent, place, hue = 0.0, properties = {}):
	var art = Art.patterned(Vector2i(24, 32), hue)
	return add(parent, "sprite", {"sprite_frames": art, "position": place}.merged(properties, true))


func slab(parent, place, size, color = Color.DARK_GREEN):
	return add(parent, "Sprite2D", {"texture": Art.texture(Art.filled(size, color)), "position": place})


func change(pair, properties):
	for node in pair:
		for property in properties:
			node.set(property, properties[property])


## Whether the next rendered frame is the same in both.
func agree(title = "", tolerance = 1):
	await RenderingServer.frame_post_draw
	var images = views.map(func(view): return view.get_texture().get_image())
	await test.frames(1)
	return test.same_pixels(images[1], images[0], tolerance, title)
