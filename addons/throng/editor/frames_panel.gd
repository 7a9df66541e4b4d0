@tool
extends Node
# Opens Godot's SpriteFrames panel when a sprite is inspected, and plays on the sprite a clip that is picked there.
#
# The editor opens that panel by itself only for its own sprites, but it does so for any SpriteFrames that is unfolded
# in the inspector. So this unfolds it, as a click would.

const Shapes := preload("shapes.gd")

var _panel: Node
var _clips: Tree
var _playing: ActiveAnimation


func _ready() -> void:
	var inspector: EditorInspector = EditorInterface.get_inspector()
	inspector.edited_object_changed.connect(_stop_playing, CONNECT_DEFERRED)
	inspector.edited_object_changed.connect(_open, CONNECT_DEFERRED)
	inspector.property_edited.connect(_on_property_edited, CONNECT_DEFERRED)
	for panel: Node in Shapes.find(EditorInterface.get_base_control(), "SpriteFramesEditor"):
		for clips: Tree in Shapes.find(panel, "Tree").slice(0, 1):
			_panel = panel
			_clips = clips
			clips.cell_selected.connect(_on_clip_picked, CONNECT_DEFERRED)


func _on_clip_picked() -> void:
	var sprite: ActiveAnimation = EditorInterface.get_inspector().get_edited_object() as ActiveAnimation
	# The panel also picks a clip by itself, as it opens.
	if sprite and sprite.sprite_frames and _clips.has_focus() and _clips.get_selected():
		var clip: String = _clips.get_selected().get_text(0)
		if sprite.sprite_frames.has_animation(clip):
			sprite.animation = clip
			sprite._preview_clip(true)
			_playing = sprite


func _stop_playing() -> void:
	if is_instance_valid(_playing):
		_playing._preview_clip(false)
	_playing = null


func _on_property_edited(property: String) -> void:
	if property == "sprite_frames" and is_inside_tree():
		# The inspector is rebuilt in the next frame.
		get_tree().create_timer(0.1).timeout.connect(_open)


func _open() -> void:
	var inspector: EditorInspector = EditorInterface.get_inspector()
	var sprite: ActiveAnimation = inspector.get_edited_object() as ActiveAnimation
	if sprite == null or not sprite.is_inside_tree() or sprite.sprite_frames == null or not _unfolds_in_place():
		return
	for row: EditorProperty in Shapes.find(inspector, "EditorProperty"):
		if row.get_edited_property() == &"sprite_frames":
			_unfold_anew(row, sprite.sprite_frames)
			break
	# The panel is given the frames later in this frame.
	if not get_tree().process_frame.is_connected(_show_clip):
		get_tree().process_frame.connect(_show_clip, CONNECT_ONE_SHOT)


func _show_clip() -> void:
	var sprite: ActiveAnimation = EditorInterface.get_inspector().get_edited_object() as ActiveAnimation
	if sprite and _panel and _panel.has_method(&"_select_animation"):
		_panel.call(&"_select_animation", sprite.animation, false)


# Folds the resource first if it is unfolded already, since the panel may still show the last node's frames.
func _unfold_anew(row: EditorProperty, frames: SpriteFrames) -> void:
	var clicks: int = 1 if Shapes.find(row, "EditorInspector").is_empty() else 2
	for picker: EditorResourcePicker in Shapes.find(row, "EditorResourcePicker").slice(0, 1):
		for _click: int in clicks:
			picker.resource_selected.emit(frames, false)


# Whether a click on the resource unfolds it. With other editor settings it replaces the node in the inspector.
func _unfolds_in_place() -> bool:
	var settings: EditorSettings = EditorInterface.get_editor_settings()
	var elsewhere: String = str(settings.get_setting("interface/inspector/resources_to_open_in_new_inspector"))
	var in_place: bool = settings.get_setting("interface/inspector/open_resources_in_current_inspector")
	return in_place and not elsewhere.contains("SpriteFrames")
