@tool
extends EditorContextMenuPlugin
# Offers the conversion in the scene tree's menu, when an AnimatedSprite2D is selected.

const Converter := preload("converter.gd")

var _converter: Converter


func _init(converter: Converter) -> void:
	_converter = converter


func _popup_menu(_paths: PackedStringArray) -> void:
	if not _converter.selected_sprites().is_empty():
		var icon: Texture2D = EditorInterface.get_editor_theme().get_icon(&"Reload", &"EditorIcons")
		add_context_menu_item("Convert to ActiveAnimation", _converter.convert_selection.unbind(1), icon)
