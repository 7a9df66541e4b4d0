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
const NODE_SIGNALS = [
	"tree_entered",
	"tree_exiting",
	"tree_exited",
	"child_entered_tree",
	"child_exiting_tree",
	"child_order_changed",
	"visibility_changed",
]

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
## The nodes whose signals or notifications are being handled. The engine itself crashes if one is freed or moved.
var _in_use = []
## The objects whose methods are running. A debug build of the engine refuses to free them, with a script error.
var _locked = []


## The script of each node. A sprite with a `_notification` is never batched, so some sprites have only this much.
class Tracked:
	extends Node2D
	var monkey
	var leaving = false

	func _enter_tree():
		leaving = false

	func _exit_tree():
		leaving = true

	func may_be_dying():
		return monkey._depth > 0


## Passes on its node's notifications.
class Listener:
	extends Tracked
	var dying = false

	func may_be_dying():
		return dying

	func _notification(what):
		dying = dying or what == NOTIFICATION_PREDELETE
		var heard = [NOTIFICATION_ENTER_TREE, NOTIFICATION_EXIT_TREE, NOTIFICATION_READY, NOTIFICATION_DISABLED]
		if what in heard + [NOTIFICATION_VISIBILITY_CHANGED] and is_instance_valid(monkey):
			monkey._react(self)


static func public_methods(type):
	return ClassDB.class_get_method_list(type, true).filter(func(method): return not method.name.begins_with("_"))


func _ready():
	y_sort_enabled = true
	for type in CLASSES:
		_methods[type] = public_methods(type)
	_freed = Throng2D.new()
	_freed.free()
	kinds = [arts[0], arts[2], Kit.pack(_new_unit()), Kit.pack(_new_unit()), Kit.pack(Kit.picture(arts[1]))]
	get_tree().node_added.connect(_react)
	get_tree().node_removed.connect(_react)
	restock()


func _exit_tree():
	quiet = true
	for node in nodes + throngs:
		if is_instance_valid(node) and node.get_parent() == null:
			node.queue_free()


## Replaces what has been freed, and keeps the crowds small.
func restock():
	var was_quiet = quiet
	quiet = true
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
	quiet = was_quiet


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


## Has each of the node's own signals, and those of its place in the tree, set off more calls.
func _heard(node):
	node.set_script(Tracked if node is ActiveAnimation and rng.randf() < 0.8 else Listener)
	node.monkey = self
	var own = ClassDB.class_get_signal_list(node.get_class(), true)
	for each in own + node.get_signal_list().filter(func(each): return each.name in NODE_SIGNALS):
		var react = func(first = null, _second = null, _third = null): _react(node, first)
		node.connect(each.name, react)
	return node


func _react(node, other = null):
	if quiet or _depth >= 2 or rng.randf() >= 0.3:
		return
	var before = _in_use
	_in_use = _in_use + [node, other].filter(func(each): return is_instance_valid(each) and each is Node)
	_depth += 1
	if rng.randf() < 0.4:
		_edit_node()
	else:
		act()
	_depth -= 1
	_in_use = before


## Whether the engine is in the middle of something with this node, or with one below it.
func _is_in_use(node):
	return _in_use.any(func(used): return is_instance_valid(used) and (used == node or node.is_ancestor_of(used)))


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
	_locked.push_back(object)
	var result = object.callv(method.name, arguments) if object is Node else _call_static(method.name, arguments)
	_locked.pop_back()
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
		TYPE_PACKED_STRING_ARRAY: func(): return PackedStringArray(_list(count, _pick.bind(NAMES + ["s", "nw"]))),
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
	var before = _in_use
	var movable = not node.may_be_dying() and not _is_in_use(node) and not _is_blocked(node.get_parent())
	_in_use = _in_use + [node, parent]
	_apply(edit, values, node, parent, movable)
	_in_use = before


## Whether the engine refuses to take a child from this node. Freeing the child would then crash it.
func _is_blocked(parent):
	if parent == null:
		return false
	var probe = Node.new()
	var was_quiet = quiet
	quiet = true
	parent.add_child(probe)
	var blocked = probe.get_parent() == null
	probe.free()
	quiet = was_quiet
	return blocked


func _apply(edit, values, node, parent, movable):
	if edit in values:
		node.set(edit, values[edit])
	elif edit == "free" and movable and rng.randf() < 0.5 and not (OS.is_debug_build() and node in _locked):
		node.free()
	elif edit == "free":
		node.queue_free()
	elif edit == "copy":
		node.duplicate(0).free()
	elif movable and node != parent and not node.is_ancestor_of(parent):
		if node.get_parent():
			node.get_parent().remove_child(node)
		# A child added to a leaving node stays in the tree, and the engine crashes on it if it processes.
		var is_stranded = parent != self and parent.leaving and parent.is_inside_tree() and not parent.get("dying")
		if edit == "move" and node.get_parent() == null and not is_stranded:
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
