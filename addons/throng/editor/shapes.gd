@tool
# Where Throng's nodes lie in the 2D editor.


# What a sprite or a spawner covers, in its own space.
static func rect_of(node: Node2D) -> Rect2:
	var spawner: ThrongSpawner2D = node as ThrongSpawner2D
	return Rect2(-spawner.size / 2.0, spawner.size) if spawner else (node as ActiveAnimation)._get_picture_rect()


static func corners(rect: Rect2) -> PackedVector2Array:
	return [rect.position, Vector2(rect.end.x, rect.position.y), rect.end, Vector2(rect.position.x, rect.end.y)]


# Whether it is drawn straight into the editor's view, and not into a viewport of the scene's own.
static func is_in_view(node: Node2D) -> bool:
	return node.is_visible_in_tree() and node.get_viewport() == EditorInterface.get_editor_viewport_2d()


# From a node's own space to that of the control over the view.
static func to_overlay(node: Node2D) -> Transform2D:
	return EditorInterface.get_editor_viewport_2d().global_canvas_transform * node.get_global_transform_with_canvas()


static func is_locked(node: Node) -> bool:
	return node.get_meta(&"_edit_lock_", false)


# The nodes of a class from `top` down, those inside instanced scenes too.
static func find(top: Node, type: String) -> Array[Node]:
	if top == null:
		return []
	var found: Array[Node] = top.find_children("*", type, true, false)
	if top.is_class(type):
		found.append(top)
	return found
