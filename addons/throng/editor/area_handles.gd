@tool
extends RefCounted
# The handles that resize the selected spawner's area, about its centre.

const Shapes := preload("shapes.gd")
# Corners come first, so that an area of no size can be pulled open both ways.
const SIDES: Array[Vector2] = [
	Vector2(1, 1),
	Vector2(-1, 1),
	Vector2(1, -1),
	Vector2(-1, -1),
	Vector2.RIGHT,
	Vector2.LEFT,
	Vector2.UP,
	Vector2.DOWN
]

var _plugin: EditorPlugin
var _dragged: ThrongSpawner2D
var _side: Vector2
var _size_before: Vector2


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


func draw(overlay: Control) -> void:
	var spawner: ThrongSpawner2D = _resizable()
	if spawner:
		var icon: Texture2D = overlay.get_theme_icon(&"EditorHandle", &"EditorIcons")
		for side: Vector2 in SIDES:
			overlay.draw_texture(icon, _handle_place(spawner, side) - icon.get_size() / 2.0)


func take_input(event: InputEvent) -> bool:
	var click: InputEventMouseButton = event as InputEventMouseButton
	if not is_instance_valid(_dragged) or _dragged != _resizable():
		_dragged = null
		return click != null and click.pressed and click.button_index == MOUSE_BUTTON_LEFT and _grab(click.position)
	if event is InputEventMouseMotion:
		var reach: Vector2 = Shapes.to_overlay(_dragged).affine_inverse() * (event as InputEventMouseMotion).position
		var along: Vector2 = _side.abs()
		_dragged.size = (reach * 2.0).abs().round() * along + _size_before * (Vector2.ONE - along)
	elif click and click.button_index == MOUSE_BUTTON_LEFT and not click.pressed:
		_commit()
	elif event.is_action_pressed(&"ui_cancel") or (click and click.button_index == MOUSE_BUTTON_RIGHT):
		_dragged.size = _size_before
		_dragged = null
	else:
		return false
	return true


func _resizable() -> ThrongSpawner2D:
	var selected: Array[Node] = EditorInterface.get_selection().get_selected_nodes()
	var spawner: ThrongSpawner2D = selected[0] as ThrongSpawner2D if selected.size() == 1 else null
	if spawner == null or Shapes.is_locked(spawner) or not Shapes.is_in_view(spawner):
		return null
	return spawner if Shapes.to_overlay(spawner).determinant() != 0.0 else null


func _handle_place(spawner: ThrongSpawner2D, side: Vector2) -> Vector2:
	return Shapes.to_overlay(spawner) * (side * spawner.size / 2.0)


func _grab(at: Vector2) -> bool:
	var spawner: ThrongSpawner2D = _resizable()
	var reach: float = EditorInterface.get_editor_settings().get_setting("editors/polygon_editor/point_grab_radius")
	for side: Vector2 in SIDES:
		if spawner and _handle_place(spawner, side).distance_to(at) <= reach:
			_dragged = spawner
			_side = side
			_size_before = spawner.size
			return true
	return false


func _commit() -> void:
	if _dragged.size != _size_before:
		var history: EditorUndoRedoManager = _plugin.get_undo_redo()
		history.create_action("Resize %s" % _dragged.name)
		history.add_do_property(_dragged, &"size", _dragged.size)
		history.add_undo_property(_dragged, &"size", _size_before)
		history.commit_action()
	_dragged = null
