extends Node2D
## Makes seeded random calls, right and wrong, to every public member. It finds them through ClassDB, so a new member
## is called without a change here.

const Kit = preload("../kit.gd")
const CLASSES = ["Throng2D", "ActiveAnimation", "AnimatorController", "ThrongSpawner2D", "ThrongSheets"]
const FLOATS = [0.0, -0.0, 1e-40, -1.0, 1e9, -1e9, 1e15, -1e15, 1e30, 1e300, INF, -INF, NAN]
const INTS = [0, -1, 31, 32, 1 << 24, (1 << 31) - 1, -(1 << 31), 1 << 52, (1 << 53) - 1, (1 << 63) - 1, -(1 << 63)]
const NAMES = ["", "idle", "move", "attack", "death", "hurt", "ice", "walk", "walk_left", "Body", "Hat", "hit", "ü?"]
const ARTS = [Kit.FOUR, {"walk_left": 3, "walk_up": 5, "hurt": [[0.5, 2.0], 30.0, false], "idle": 0}, {}]
const MOST_UNITS = 400

var rng = RandomNumberGenerator.new()
## The members that have been called, as "Class.method".
var called = {}
## The last few calls, for a failure's message.
var trail = []
var throngs = []
var nodes = []
var arts = ARTS.map(Kit.art)
var rules = [Kit.state(&"hurt"), Kit.state(&"ice", {"playback": 3}), Kit.event(&"move", 1, &"hit")]
var kinds = []
var ids = [0]
var snapshots = [PackedByteArray()]
## While set, signals set off no calls.
var quiet = false
var _methods = {}
var _depth = 0
var _freed


static func public_methods(type):
	return ClassDB.class_get_method_list(type, true).filter(func(method): return not method.name.begins_with("_"))


func _ready():
	y_sort_enabled = true
	for type in CLASSES:
		_methods[type] = public_methods(type)
	_freed = Throng2D.new()
	_freed.free()
	kinds = [arts[0], arts[2], Kit.pack(_new_unit()), Kit.pack(_new_unit()), Kit.pack(Kit.picture(arts[1]))]
	restock()


func _exit_tree():
	quiet = true
	for node in nodes + throngs:
		if is_instance_valid(node) and node.get_parent() == null:
			node.queue_free()


## Replaces what has been freed, and keeps the crowds small.
func restock():
	throngs = throngs.filter(is_instance_valid)
	nodes = nodes.filter(is_instance_valid)
	while throngs.size() < 2:
		throngs.append(_heard(Kit.throng(self, {"process_callback": rng.randi() % 3})))
	while nodes.size() < 12:
		var node = _pick([_new_unit, _new_unit, _new_picture, func(): return ThrongSpawner2D.new()]).call()
		nodes.append_array(([node] + node.get_children()).map(_heard))
		_pick(throngs + [self]).add_child(node)
	for throng in throngs:
		if throng.get_unit_count() > MOST_UNITS:
			throng.clear()
		if throng.get_unit_count() < 20:
			throng.spawn_many(_pick(kinds), Kit.spots(10))
		ids = (ids + Array(throng.get_units()).slice(-25)).slice(-80)


func act():
	match rng.randi() % 12:
		0:
			_edit_resource()
		1:
			_edit_node()
		2:
			_call_method(_pick(throngs), "advance")
		3, 4, 5, 6:
			_call_method(_pick(nodes))
		_:
			_call_method(_pick(throngs) if rng.randf() < 0.98 else ThrongSheets)


func _new_picture():
	return Kit.picture(_pick(arts), {"frame_events": [rules[2]]})


func _new_unit():
	var unit = Kit.with(AnimatorController.new(), {"states": rules.slice(0, 2), "attack_range": 5.0})
	unit.add_child(_new_picture())
	unit.add_child(Kit.with(_new_picture(), {"name": "Hat", "follows_state": rng.randf() < 0.5}))
	return unit


## Has each of the node's own signals set off more calls.
func _heard(node):
	for each in ClassDB.class_get_signal_list(node.get_class(), true):
		node.connect(each.name, _react.unbind(each.args.size()) if each.args else _react)
	return node


func _react():
	if not quiet and _depth < 2 and rng.randf() < 0.3:
		_depth += 1
		act()
		_depth -= 1


func _call_method(object, only = ""):
	if not is_instance_valid(object):
		return
	var type = object.get_class() if object is Node else "ThrongSheets"
	var method = _pick(_methods[type].filter(func(each): return only in ["", each.name]))
	var count = rng.randi_range(0, 4)
	var given = method.args.size() - rng.randi_range(0, method.default_args.size())
	var arguments = method.args.slice(0, given).map(_argument.bind(count))
	if method.name == "set_count" and arguments[0] > MOST_UNITS and arguments[0] <= 1 << 23:
		return
	called["%s.%s" % [type, method.name]] = true
	_note([type, method.name, arguments])
	var result = object.callv(method.name, arguments) if object is Node else _call_static(method.name, arguments)
	if method.name == "save_state":
		snapshots = snapshots.slice(-3) + [result]


func _call_static(method, arguments):
	return ClassDB.class_call_static.callv(["ThrongSheets", method] + arguments)


func _argument(info, count):
	var makers = {
		TYPE_BOOL: func(): return rng.randf() < 0.5,
		TYPE_INT: func(): return _pick(ids) if info.name == "id" and rng.randf() < 0.9 else _int(),
		TYPE_FLOAT: _float,
		TYPE_STRING: func(): return _pick(NAMES + ["res://project.godot", "user://", "res://art/slime.tres"]),
		TYPE_STRING_NAME: func(): return StringName(_pick(NAMES)),
		TYPE_VECTOR2: _vector,
		TYPE_VECTOR2I: func(): return Vector2i(_int(), _int()),
		TYPE_RECT2: func(): return Rect2(_vector(), _vector()),
		TYPE_COLOR: func(): return Color(_float(), _float(), _float(), _float()),
		TYPE_OBJECT: _object.bind(info.class_name),
		TYPE_DICTIONARY: func(): return {_pick(NAMES): {"first": _int(), "count": _int(), "fps": _float()}},
		TYPE_ARRAY: _list.bind(count, func(): return _pick(rules + [null, &"move", 3])),
		TYPE_PACKED_BYTE_ARRAY: _bytes,
		TYPE_PACKED_INT64_ARRAY: func(): return PackedInt64Array(_list(count, _pick.bind(ids + INTS.slice(-4)))),
		TYPE_PACKED_VECTOR2_ARRAY: func(): return PackedVector2Array(_list(count, _vector)),
	}
	if info.type != TYPE_NIL:
		return makers[info.type].call()
	if info.name == "target":
		return _pick([_object("Node2D"), _object("Node2D"), _object("Node2D"), _freed, arts[0], 7])
	var one = makers[_pick([TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_FLOAT, TYPE_VECTOR2, TYPE_COLOR, TYPE_STRING])]
	return _pick([one.call(), one.call(), _list(count, one), _list(rng.randi() % 3, one), null, _freed])


func _object(type):
	var pools = {
		"Resource": kinds + [PackedScene.new(), rules[0]],
		"SpriteFrames": arts,
		"Throng2D": throngs,
		"Node2D": nodes + throngs,
		"Texture2D": [ImageTexture.new(), PlaceholderTexture2D.new(), load("res://art/shadow.png")],
	}
	return _pick(pools[type] + [null])


func _bytes():
	var bytes = _pick(snapshots + [PackedByteArray([0, 1, 1, 0, 0, 1])]).duplicate()
	if bytes and rng.randf() < 0.2:
		bytes[rng.randi() % bytes.size()] = rng.randi()
	return bytes


func _edit_resource():
	var art = _pick(arts)
	var clip = _pick(Array(art.get_animation_names()) + ["move"])
	var texture = _object("Texture2D")
	var edit = _pick(
		[
			[art, "add_animation", _pick(NAMES)],
			[art, "remove_animation", clip],
			[art, "rename_animation", clip, _pick(NAMES)],
			[art, "add_frame", clip, texture, _float()],
			[art, "add_frame", clip, texture, 1.0],
			[art, "remove_frame", clip, 0],
			[art, "set_animation_speed", clip, _float()],
			[art, "set_animation_loop", clip, rng.randf() < 0.5],
			[art, "set_meta", "throng_pivots", _pick([{clip: PackedVector2Array([_vector()])}, {clip: 1}, 5])],
			[art, "set_meta", "throng_events", _pick([[{"animation": clip, "frame": _int(), "event": "hit"}], [1], 5])],
			[_pick(rules), "set", _pick(["state", "animation", "event"]), StringName(_pick(NAMES))],
			[_pick(rules), "set", _pick(["priority", "playback", "frame"]), _int()],
			[_pick(rules), "set", _pick(["can_move", "play_to_end"]), rng.randf() < 0.5],
		]
	)
	_note(edit)
	edit[0].callv(edit[1], edit.slice(2))


## What the engine lets a game do to any node.
func _edit_node():
	var node = _pick(nodes + throngs)
	var parent = _pick(nodes + throngs + [self, self])
	if not is_instance_valid(node) or not is_instance_valid(parent):
		return
	var values = {
		"position": _vector(),
		"scale": _vector(),
		"z_index": rng.randi_range(-4096, 4096),
		"visible": rng.randf() < 0.7,
		"top_level": rng.randf() < 0.3,
		"y_sort_enabled": rng.randf() < 0.5,
		"modulate": Color(_float(), 1, 1),
		"process_mode": rng.randi() % 5,
	}
	var edit = _pick(values.keys() + ["leave", "move", "move", "free", "copy"])
	_note([node, edit, values.get(edit)])
	if edit in values:
		node.set(edit, values[edit])
	elif edit == "free" and _depth == 0 and rng.randf() < 0.5:
		node.free()
	elif edit == "free":
		node.queue_free()
	elif edit == "copy":
		node.duplicate(0).free()
	elif node != parent and not node.is_ancestor_of(parent):
		if node.get_parent():
			node.get_parent().remove_child(node)
		if edit == "move" and node.get_parent() == null:
			parent.add_child(node)


func _note(what):
	trail = trail.slice(-5) + [str(what).left(200)]


func _pick(choices):
	return choices[rng.randi() % choices.size()]


func _list(count, make):
	return range(count).map(func(_at): return make.call())


func _int():
	return _pick(INTS) if rng.randf() < 0.25 else rng.randi() % 6


func _float():
	return _pick(FLOATS) if rng.randf() < 0.2 else rng.randf() * _pick([0.3, 1.0, 40.0, -5.0])


func _vector():
	return Vector2(_float(), _float())
