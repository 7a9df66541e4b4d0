@tool
extends Node
# Keeps warnings and drop-downs current. They depend on art, materials and other nodes, whose edits emit no signal.

const Shapes := preload("shapes.gd")
const CLASSES: Array[String] = ["ActiveAnimation", "AnimatorController", "Throng2D", "ThrongSpawner2D"]
# Seconds after an edit, so that dragging a slider costs one refresh.
const DELAY: float = 0.25

var _timer: Timer = Timer.new()
var _hints: PackedStringArray


func _init(history: EditorUndoRedoManager) -> void:
	_timer.one_shot = true
	_timer.timeout.connect(_refresh)
	add_child(_timer)
	history.history_changed.connect(_refresh_soon)
	history.version_changed.connect(_refresh_soon)
	EditorInterface.get_resource_filesystem().filesystem_changed.connect(_refresh_soon)
	EditorInterface.get_inspector().edited_object_changed.connect(_note_hints)


func _refresh_soon() -> void:
	if is_inside_tree():
		_timer.start(DELAY)


func _refresh() -> void:
	for type: String in CLASSES:
		for node: Node in Shapes.find(EditorInterface.get_edited_scene_root(), type):
			node.update_configuration_warnings()
	if _read_hints() == _hints:
		return
	# Rebuilding the inspector would end the typing.
	var typing: LineEdit = get_viewport().gui_get_focus_owner() as LineEdit
	if typing and typing.is_editing():
		_refresh_soon()
	elif _note_hints():
		EditorInterface.get_inspector().get_edited_object().notify_property_list_changed()


func _note_hints() -> bool:
	_hints = _read_hints()
	return not _hints.is_empty()


func _read_hints() -> PackedStringArray:
	var hints: PackedStringArray = []
	var inspected: Object = EditorInterface.get_inspector().get_edited_object()
	if inspected is ActiveAnimation or inspected is AnimatorController:
		for property: Dictionary in inspected.get_property_list():
			hints.append(property.hint_string)
	return hints
