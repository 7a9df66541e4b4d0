@tool
extends Node
# Outlines the selected sprites, the layers of selected controllers, and selected spawners.

const Shapes := preload("shapes.gd")
const COLOR: Color = Color(1.0, 0.6, 0.4, 0.7)
const LOCKED_COLOR: Color = Color(0.7, 0.7, 0.7, 0.7)

var _plugin: EditorPlugin
var _drawn: Dictionary[PackedVector2Array, Color] = {}


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


# Polled, because a preview's frames can differ in size and the editor does not redraw overlays for that.
func _process(_delta: float) -> void:
	var now: Dictionary[PackedVector2Array, Color] = _outlines()
	if now != _drawn:
		_drawn = now
		_plugin.update_overlays()


func draw(overlay: Control) -> void:
	_drawn = _outlines()
	for outline: PackedVector2Array in _drawn:
		overlay.draw_polyline(outline, _drawn[outline], roundf(2.0 * EditorInterface.get_editor_scale()))


func _outlines() -> Dictionary[PackedVector2Array, Color]:
	var outlines: Dictionary[PackedVector2Array, Color] = {}
	for selected: Node in EditorInterface.get_selection().get_selected_nodes():
		var nodes: Array = selected.get_children() if selected is AnimatorController else [selected]
		for node: Node in nodes:
			if not (node is ActiveAnimation or node is ThrongSpawner2D) or not Shapes.is_in_view(node):
				continue
			var rect: Rect2 = Shapes.rect_of(node)
			if rect.size != Vector2.ZERO:
				var outline: PackedVector2Array = Shapes.to_overlay(node) * Shapes.corners(rect)
				outline.append(outline[0])
				outlines[outline] = LOCKED_COLOR if Shapes.is_locked(selected) else COLOR
	return outlines
