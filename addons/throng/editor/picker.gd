@tool
extends Node
# Lets a click in the 2D editor find sprites and spawners.
#
# An extension cannot tell the editor what a node covers. So for the length of one click, each node under the pointer
# gets a clear polygon that it owns, which the editor takes for a part of it, as with an instanced scene. No event is
# consumed: tools, locks, groups, snapping and undo all stay the editor's own.

const Shapes := preload("shapes.gd")
# How near a spawner's outline a click must be, in pixels. Its inside is left to the nodes that stand there.
const REACH: float = 6.0

var overlay: Control

var _proxies: Array[Polygon2D] = []
var _toggling: bool = false


func _exit_tree() -> void:
	_remove_proxies()


func _input(event: InputEvent) -> void:
	_end_click()
	var click: InputEventMouseButton = event as InputEventMouseButton
	if click == null or click.button_index > MOUSE_BUTTON_RIGHT or not _proxies.is_empty():
		return
	if not is_instance_valid(overlay) or not overlay.is_visible_in_tree():
		return
	if not overlay.get_global_rect().has_point(click.position):
		return
	var at: Vector2 = overlay.get_global_transform().affine_inverse() * click.position
	var root: Node = EditorInterface.get_edited_scene_root()
	for node: Node2D in Shapes.find(root, "ActiveAnimation") + Shapes.find(root, "ThrongSpawner2D"):
		_add_proxy(node, _proxy_polygon(node, at))
	_toggling = click.shift_pressed
	_end_click.call_deferred()


# The polygon to offer for a click at `at`, in the node's own space. Empty for a miss.
func _proxy_polygon(node: Node2D, at: Vector2) -> PackedVector2Array:
	var rect: Rect2 = Shapes.rect_of(node)
	if not Shapes.is_in_view(node):
		return Shapes.corners(rect) if node is ActiveAnimation and node.is_visible_in_tree() else PackedVector2Array()
	var to_overlay: Transform2D = Shapes.to_overlay(node)
	if to_overlay.determinant() == 0.0 or not rect.has_area():
		return []
	var local: Vector2 = to_overlay.affine_inverse() * at
	if node is ThrongSpawner2D:
		var reach: Vector2 = Vector2.ONE * REACH * EditorInterface.get_editor_scale() / to_overlay.get_scale().abs()
		var is_selected: bool = node in EditorInterface.get_selection().get_selected_nodes()
		var inside: Vector2 = rect.end - reach - local.abs()
		if inside.x > 0.0 and inside.y > 0.0 and not is_selected:
			return []
		rect = Rect2(rect.position - reach, rect.size + reach * 2.0)
	return Shapes.corners(rect) if rect.has_point(local) else PackedVector2Array()


func _add_proxy(node: Node2D, polygon: PackedVector2Array) -> void:
	if polygon.is_empty():
		return
	var proxy: Polygon2D = Polygon2D.new()
	proxy.name = node.name + " (area)"
	proxy.polygon = polygon
	proxy.color = Color.TRANSPARENT
	if Shapes.is_locked(node):
		proxy.set_meta(&"_edit_lock_", true)
	node.add_child(proxy, false, INTERNAL_MODE_FRONT)
	proxy.owner = node
	_proxies.append(proxy)


func _end_click() -> void:
	if _proxies.is_empty():
		return
	# The list of nodes under the pointer holds on to them while it is open.
	var editor: Node = overlay
	while editor != null and not editor.is_class("CanvasItemEditor"):
		editor = editor.get_parent()
	for menu: PopupMenu in Shapes.find(editor, "PopupMenu"):
		if menu.visible:
			if not menu.popup_hide.is_connected(_end_click):
				menu.popup_hide.connect(_end_click, CONNECT_ONE_SHOT | CONNECT_DEFERRED)
			return
	_remove_proxies()


func _remove_proxies() -> void:
	var selection: EditorSelection = EditorInterface.get_selection()
	for proxy: Variant in _proxies:
		if not is_instance_valid(proxy):
			continue
		# What the scene's root or an editable instance owns can itself be selected.
		var selected: Array[Node] = selection.get_selected_nodes()
		if proxy in selected:
			var node: Node = proxy.get_parent()
			selection.remove_node(proxy)
			if _toggling and node in selected:
				selection.remove_node(node)
			else:
				selection.add_node(node)
		proxy.free()
	_proxies.clear()
