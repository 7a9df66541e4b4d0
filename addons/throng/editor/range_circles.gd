@tool
extends Node
# Draws the radius and the attack range of each selected controller.

const Shapes := preload("shapes.gd")
const RADIUS_COLOR: Color = Color(0.3, 0.8, 1.0, 0.9)
const RANGE_COLOR: Color = Color(1.0, 0.3, 0.3, 0.9)
const SIDES: int = 64

var _plugin: EditorPlugin
var _drawn: Dictionary[PackedVector2Array, Color] = {}


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


# Polled, because the editor does not redraw overlays when a script changes a property.
func _process(_delta: float) -> void:
	if circles() != _drawn:
		_plugin.update_overlays()


func draw(overlay: Control) -> void:
	_drawn = circles()
	for circle: PackedVector2Array in _drawn:
		overlay.draw_polyline(circle, _drawn[circle], roundf(2.0 * EditorInterface.get_editor_scale()), true)


# Each circle's points on the overlay, and its colour.
static func circles() -> Dictionary[PackedVector2Array, Color]:
	var found: Dictionary[PackedVector2Array, Color] = {}
	for selected: Node in EditorInterface.get_selection().get_selected_nodes():
		var controller: AnimatorController = selected as AnimatorController
		if controller == null or not Shapes.is_in_view(controller):
			continue
		# The range is measured from the unit's edge.
		if controller.attack_range >= 0.0:
			found[_circle(controller, controller.radius + controller.attack_range)] = RANGE_COLOR
		if controller.radius > 0.0:
			found[_circle(controller, controller.radius)] = RADIUS_COLOR
	return found


# A radius is in the throng's space, whatever the unit's own scale. With no throng above it, it is in the scene's.
static func _circle(controller: AnimatorController, radius: float) -> PackedVector2Array:
	var throng: Node = controller.get_parent()
	while throng and not throng is Throng2D:
		throng = throng.get_parent()
	var view: Transform2D = EditorInterface.get_editor_viewport_2d().global_canvas_transform
	var space: Transform2D = Shapes.to_overlay(throng as Node2D) if throng else view
	space.origin = Shapes.to_overlay(controller).origin
	var points: PackedVector2Array = []
	for side: int in SIDES + 1:
		points.append(space * (Vector2.from_angle(TAU * side / SIDES) * radius))
	return points
