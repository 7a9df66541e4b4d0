extends ThrongTest
## Random scene trees below a throng, edited between frames, against the same trees of AnimatedSprite2D.
## THRONG_SEEDS sets how many are tried.

const Art = preload("../drawing/art.gd")
const TwinTrees = preload("twin_trees.gd")
const EDITS = 12
const TINTS = [Color.WHITE, Color(1, 0.5, 0.5), Color(0.5, 1, 1, 0.75)]
const BASES = [Transform2D.FLIP_X, Transform2D.FLIP_Y, Transform2D(Vector2.DOWN, Vector2.LEFT, Vector2.ZERO)]

var random = RandomNumberGenerator.new()
var arts = range(5).map(func(index): return Art.patterned(Vector2i(16 + 4 * index, 28 - 2 * index), 0.2 * index))
var textures = [Color.DARK_GREEN, Color(0, 0, 0, 0.5)].map(_slab_texture)
var materials = [Art.material("void fragment() { COLOR.rgb = COLOR.gbr; }"), CanvasItemMaterial.new()]
var twins
var throng
## Every pair below the throng.
var pairs = []
## How likely a node is to be one that keeps sprites out of batches.
var oddness = 0.0
var fractions = false


func _slab_texture(color):
	return Art.texture(Art.filled(Vector2i(30, 14), color))


func pick(list):
	return list[random.randi() % list.size()]


func chance(share):
	return random.randf() < share


## Coarse in y, so that ties are common.
func place(reach):
	var spot = Vector2(random.randi_range(-reach, reach), 4 * random.randi_range(-reach / 4, reach / 4))
	return spot + Vector2(pick([0.0, 0.25, 0.75]), pick([0.0, 0.25, 0.75])) if fractions else spot


func usual_property():
	var properties = [
		{"position": place(20)},
		{"position": place(20)},
		{"transform": pick(BASES).translated(place(20))},
		{"modulate": pick(TINTS)},
		{"self_modulate": pick(TINTS)},
		{"z_index": pick([0, 0, 1, -1])},
		{"z_as_relative": chance(0.5)},
		{"show_behind_parent": chance(0.7)},
		{"y_sort_enabled": chance(0.6)},
		{"visible": chance(0.6)},
		{"use_parent_material": chance(0.7)},
		{"sprite_frames": pick(arts)},
		{"offset": Vector2(pick([0, 3]), pick([0, -7])), "flip_v": chance(0.5), "centered": chance(0.7)},
	]
	return pick(properties)


func odd_property():
	var properties = [
		{"material": pick(materials + [null])},
		{"top_level": chance(0.6)},
		{"light_mask": pick([1, 2])},
		{"visibility_layer": pick([1, 2, 3])},
		{"texture_filter": pick([CanvasItem.TEXTURE_FILTER_PARENT_NODE, CanvasItem.TEXTURE_FILTER_LINEAR])},
		{"batching_enabled": chance(0.3)},
	]
	return pick(properties)


func change_one(pair):
	if pair[0] is Node2D:
		var properties = odd_property() if chance(oddness) else usual_property()
		twins.change(pair, properties)
		return properties
	return {}


func add_odd(parent):
	match random.randi() % 10:
		0:
			return twins.add(parent, "Node")
		1 when not _is_in_group(parent):
			return twins.add(parent, "CanvasGroup", {"self_modulate": Color(1, 1, 1, 0.5)})
		2 when not _is_in_group(parent):
			var mode = pick([CanvasItem.CLIP_CHILDREN_ONLY, CanvasItem.CLIP_CHILDREN_AND_DRAW])
			var mask = {"texture": textures[0], "sprite_frames": arts[0], "clip_children": mode}
			return twins.add(parent, pick(["Sprite2D", "sprite"]), mask)
		3:
			return twins.add(parent, "Parallax2D", {"repeat_size": Vector2(40, 0), "repeat_times": 2})
		4:
			return twins.add(parent, "Control", {"size": Vector2(20, 20), "clip_contents": true})
	return twins.add(parent, "Sprite2D", {"texture": pick(textures), "position": place(24)})


## The engine cannot nest groups or masks.
func _is_in_group(pair):
	var node = pair[0]
	while node != throng[0]:
		if node is CanvasGroup or node is CanvasItem and node.clip_children != CanvasItem.CLIP_CHILDREN_DISABLED:
			return true
		node = node.get_parent()
	return false


func grow(parent, depth):
	var pair
	if chance(oddness):
		pair = add_odd(parent)
	else:
		var type = pick(["sprite", "sprite", "sprite", "Node2D", "Node2D", "controller"]) if depth < 2 else "sprite"
		var spot = place(28 if depth == 0 else 12) if type == "sprite" or chance(0.7) else Vector2.ZERO
		pair = twins.add(parent, type, {"sprite_frames": pick(arts), "position": spot, "y_sort_enabled": chance(0.2)})
	pairs.append(pair)
	while chance(0.35):
		change_one(pair)
	var is_sprite = pair[0] is AnimatedSprite2D or pair[0] is Sprite2D
	for child in 0 if depth > 2 or is_sprite and chance(0.75) else random.randi_range(1, 3):
		grow(pair, depth + 1)


func build():
	twins = TwinTrees.new(self)
	pairs = []
	oddness = pick([0.0, 0.1, 0.3])
	fractions = chance(0.2)
	twins.change(twins.views, {"snap_2d_transforms_to_pixel": fractions, "canvas_cull_mask": 1})
	twins.change(twins.root, {"y_sort_enabled": chance(0.5), "position": Vector2(48, 48)})
	twins.slab(twins.root, place(20), Vector2i(70, 10))
	throng = twins.add(twins.root, "throng", {"y_sort_enabled": chance(0.65), "position": place(8)})
	if chance(0.5):
		twins.slab(twins.root, place(20), Vector2i(10, 70), Color.NAVY_BLUE)
	var lamp = Art.texture(Art.filled(Vector2i(48, 96), Color(0.2, 0.2, 0.2)))
	twins.add(twins.root, "PointLight2D", {"texture": lamp, "position": Vector2(24, 0)})
	for child in 7:
		grow(throng, 0)


## Gives what was done, and whether it may have changed tree order.
func edit():
	pairs = pairs.filter(func(pair): return is_instance_valid(pair[0]))
	var pair = pick(pairs) if pairs else throng
	var kind = random.randi() % 12 if pairs else 0
	match kind:
		0:
			grow(pick(pairs + [throng]), 1)
		1:
			pair.map(func(node): node.free())
		2:
			var index = random.randi() % pair[0].get_parent().get_child_count()
			pair.map(func(node): node.get_parent().move_child(node, index))
		3:
			var parent = pick(pairs + [throng])
			if parent != pair and not pair[0].is_ancestor_of(parent[0]) and not _is_in_group(parent):
				for side in 2:
					pair[side].reparent(parent[side], false)
		4:
			var edits = [{"y_sort_enabled": chance(0.5)}, {"position": place(8)}, {"z_index": pick([0, 1])}]
			twins.change(throng, pick(edits + [{"modulate": pick(TINTS)}, {"self_modulate": pick(TINTS)}]))
		_:
			var properties = change_one(pair)
			var reorders = properties.keys().any(func(key): return key in ["top_level", "y_sort_enabled", "visible"])
			return ["%s of %s" % [properties, throng[1].get_path_to(pair[1])], reorders]
	return ["edit %d" % kind, true]


func test_no_pixel_differs():
	materials[1].blend_mode = CanvasItemMaterial.BLEND_MODE_ADD
	var batched = 0
	var sprites = 0
	for number in maxi(OS.get_environment("THRONG_SEEDS").to_int(), 20):
		time_limit(120)
		random.seed = number
		build()
		var last = ["as built", true]
		for turn in EDITS:
			# In a nested y-sort the engine itself takes a frame to follow tree order.
			if last[1]:
				await frames(1)
			if not await twins.agree("seed %d, turn %d, %s" % [number, turn, last[0]], 2):
				print(describe(throng[1]))
				return
			for node in throng[1].find_children("*", "ActiveAnimation", true, false):
				sprites += 1
				batched += int(node.is_drawn_in_batch())
			last = edit()
		twins.views.map(func(view): view.free())
	check(batched > sprites * 0.4 and batched < sprites * 0.9, "%d of %d sprites were batched" % [batched, sprites])


func describe(node, indent = ""):
	var text = indent + node.get_class()
	for property in node.get_property_list().filter(func(each): return each.usage & PROPERTY_USAGE_STORAGE):
		var value = node.get(property.name)
		if value and not value is Resource or property.name in ["visible", "z_as_relative", "material"]:
			if value != ClassDB.class_get_property_default_value(node.get_class(), property.name):
				text += " %s=%s" % [property.name, value]
	text += " (%s)\n" % node.get_unbatched_reason().left(30) if node is ActiveAnimation else "\n"
	return text + "".join(node.get_children().map(describe.bind(indent + "  ")))
