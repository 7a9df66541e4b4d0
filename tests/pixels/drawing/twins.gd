extends RefCounted
## Builds one scene three times: from AnimatedSprite2D nodes, from baked units, and from batched nodes.

enum Way { ENGINE, BAKED, NODES }

var test
var views = []
## In each view, a y-sortable parent and the node in it that holds the crowd.
var roots = []
var crowds = []
## Per unit: its sprite, its id and its node.
var units = []
var _kinds = {}


func _init(owner, size = Vector2i(128, 96)):
	test = owner
	for way in Way.values():
		views.append(test.make_view(size))
		roots.append(Node2D.new())
		views[way].add_child(roots[way])
	crowds = add_crowds()


## Another crowd in each view.
func add_crowds():
	var added = [Node2D.new(), Throng2D.new(), Throng2D.new()]
	for way in Way.values():
		roots[way].add_child(added[way])
	return added


func sort_by_y():
	set_all(roots + crowds, {"y_sort_enabled": true})


func set_all(objects, properties):
	for object in objects:
		for property in properties:
			object.set(property, properties[property])


## Adds what `make` gives under each of `parents`.
func add_each(make, parents = roots):
	var added = []
	for parent in parents:
		added.append(make.call())
		parent.add_child(added[-1])
	return added


## `look` is what a kind fixes, and `own` is what each baked unit has by itself.
func add(art, place, own = {}, look = {}, into = crowds):
	var nodes = [AnimatedSprite2D.new(), null, ActiveAnimation.new()]
	for way in [Way.ENGINE, Way.NODES]:
		set_all([nodes[way]], {"sprite_frames": art, "position": place}.merged(look).merged(own))
		into[way].add_child(nodes[way])
	var key = [art, look]
	if not key in _kinds:
		var sprite = ActiveAnimation.new()
		set_all([sprite], {"sprite_frames": art}.merged(look))
		_kinds[key] = pack(sprite)
	nodes[Way.BAKED] = into[Way.BAKED].spawn(_kinds[key], place)
	for property in own:
		var field = "tint" if property == "modulate" else property
		into[Way.BAKED].call("set_unit_" + field, nodes[Way.BAKED], own[property])
	units.append(nodes)
	return nodes


## Lets one frame be drawn, and gives the three pictures.
func shoot():
	await RenderingServer.frame_post_draw
	var pictures = views.map(func(view): return view.get_texture().get_image())
	for picture in pictures:
		picture.convert(Image.FORMAT_RGBA8)
	await test.frames(1)
	return pictures


## `stray` is the share of pixels that may differ, where edges that are not on whole pixels round either way.
func agree(title = "", tolerance = 0, stray = 0.0):
	var pictures = await shoot()
	test.check(count_colors(pictures[Way.ENGINE]) > 1, title + ": the engine draws something")
	for way in [Way.BAKED, Way.NODES]:
		var allowed = stray * pictures[way].get_width() * pictures[way].get_height()
		if allowed == 0.0 or count_differences(pictures[way], pictures[Way.ENGINE], tolerance) > allowed:
			test.same_pixels(pictures[way], pictures[Way.ENGINE], tolerance, "%s, %s" % [title, Way.keys()[way]])
	return pictures


static func pack(root):
	root.name = "Kind"
	for node in root.find_children("*", "", true, false):
		node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


static func count_colors(image):
	var seen = {}
	for pixel in image.get_data().to_int32_array():
		seen[pixel] = true
	return seen.size()


static func count_differences(a, b, tolerance):
	var first = a.get_data().to_int32_array()
	var second = b.get_data().to_int32_array()
	var count = 0
	for at in first.size():
		if first[at] != second[at]:
			for shift in [0, 8, 16, 24]:
				if absi((first[at] >> shift & 255) - (second[at] >> shift & 255)) > tolerance:
					count += 1
					break
	return count
