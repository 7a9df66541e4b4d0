@tool
extends Node
# Turns the selected AnimatedSprite2D nodes into ActiveAnimation nodes, as one step of the history.

const Replacement := preload("replacement.gd")
const Shapes := preload("shapes.gd")
const ACTION: String = "Convert AnimatedSprite2D to ActiveAnimation"
const OLD_CLASS: String = "AnimatedSprite2D"

var _history: EditorUndoRedoManager
var _report: AcceptDialog


func _init(history: EditorUndoRedoManager) -> void:
	_history = history


func selected_sprites() -> Array[Node]:
	return EditorInterface.get_selection().get_selected_nodes().filter(
		func(node: Node) -> bool: return node is AnimatedSprite2D
	)


func convert_selection() -> void:
	if selected_sprites().is_empty():
		_show_notes(["Select one or more AnimatedSprite2D nodes first."])
		return
	var root: Node = EditorInterface.get_edited_scene_root()
	var own: Array[Node] = _own_sprites(root)
	var notes: PackedStringArray = []
	var sprites: Array[Node] = []
	for sprite: Node in selected_sprites():
		var script: Script = sprite.get_script()
		if sprite not in own:
			notes.append("%s was left as it is: it comes from another scene. Convert it there." % sprite.name)
		elif _needs_old_class(script) and script.is_tool():
			# A script that runs in the editor cannot be put on another class, and its values would be lost.
			var advice: String = "%s was left as it is: remove @tool from %s for now, and convert it again."
			notes.append(advice % [sprite.name, script.resource_path])
		else:
			sprites.append(sprite)
	if not sprites.is_empty():
		notes.append_array(_script_notes(root, sprites))
		_commit(root, sprites)
	_show_notes(notes)


func _commit(root: Node, sprites: Array[Node]) -> void:
	_history.create_action(ACTION, UndoRedo.MERGE_DISABLE, root, true)
	for sprite: Node in sprites:
		var converted: ActiveAnimation = ActiveAnimation.new()
		_history.add_do_method(self, &"_replace", sprite, converted)
		_history.add_undo_method(self, &"_replace", converted, sprite)
		_history.add_do_reference(converted)
		_history.add_undo_reference(sprite)
	_history.commit_action()


func _replace(old: Node, new: Node) -> void:
	var selection: EditorSelection = EditorInterface.get_selection()
	var selected: Array[Node] = selection.get_selected_nodes()
	if new is ActiveAnimation:
		Replacement.copy_properties(old, new)
	Replacement.swap(EditorInterface.get_edited_scene_root(), old, new)
	# The swap took its children out of the tree for a moment, which deselected them.
	for node: Node in selected:
		selection.add_node(new if node == old else node)


# The sprites that this scene's file makes itself: not instances, their parts, or what it inherits.
func _own_sprites(root: Node) -> Array[Node]:
	var scene: PackedScene = PackedScene.new()
	scene.pack(root)
	var state: SceneState = scene.get_state()
	var sprites: Array[Node] = []
	for index: int in state.get_node_count():
		if state.get_node_type(index) == OLD_CLASS and state.get_node_instance(index) == null:
			sprites.append(root.get_node(state.get_node_path(index)))
	return sprites


func _needs_old_class(script: Script) -> bool:
	return script != null and script.get_instance_base_type() == OLD_CLASS


func _script_notes(root: Node, sprites: Array[Node]) -> PackedStringArray:
	var notes: Dictionary[Script, String] = {}
	for node: Node in Shapes.find(root, "Node"):
		var script: Script = node.get_script()
		if node not in sprites and _needs_old_class(script):
			continue
		while script != null:
			if node in sprites and _needs_old_class(script) and script.get_base_script() == null:
				notes[script] = (
					'In %s, change "extends AnimatedSprite2D" to "extends ActiveAnimation" before you run the game. '
					+ "Convert every other node that uses it too."
				)
			elif script not in notes and script.source_code.contains(OLD_CLASS) and _uses_old_type(script):
				notes[script] = "In %s, change the type AnimatedSprite2D to ActiveAnimation where it means a converted node."
			script = script.get_base_script()
	return notes.keys().map(func(script: Script) -> String: return notes[script] % script.resource_path)


# Whether the script uses AnimatedSprite2D as a type, and not only as a node's name in a path.
func _uses_old_type(script: Script) -> bool:
	return RegEx.create_from_string(r"(:|->|\[|\bas|\bis)\s*AnimatedSprite2D\b").search(script.source_code) != null


func _show_notes(notes: PackedStringArray) -> void:
	if notes.is_empty():
		return
	if _report == null:
		_report = AcceptDialog.new()
		_report.title = ACTION
		_report.dialog_autowrap = true
		add_child(_report)
	_report.dialog_text = "\n\n".join(notes)
	_report.popup_centered(Vector2(640, 0) * EditorInterface.get_editor_scale())
	# Also printed, because the user closes the dialog before editing the scripts that it lists.
	print("\n".join(notes))
