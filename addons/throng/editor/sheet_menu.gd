@tool
extends EditorContextMenuPlugin
# Offers to import a JSON or XML sheet again after Keep File or Skip File. Godot 4.4's Import dock has no way back,
# as it lists only the importers that claim a file's extension.

const ACTION: String = "Import as SpriteFrames"


func _popup_menu(paths: PackedStringArray) -> void:
	if Array(paths).any(_is_left_out):
		var icon: Texture2D = EditorInterface.get_editor_theme().get_icon(&"SpriteFrames", &"EditorIcons")
		add_context_menu_item(ACTION, import_again, icon)


# With no .import file, a sheet is found by its content as a new one is.
func import_again(paths: PackedStringArray) -> void:
	for path: String in Array(paths).filter(_is_left_out):
		if ThrongSheets.load_file(path) == null:
			EditorInterface.get_editor_toaster().push_toast(ThrongSheets.get_last_error(), EditorToaster.SEVERITY_ERROR)
		else:
			DirAccess.remove_absolute(path + ".import")
			EditorInterface.get_resource_filesystem().update_file(path)
	EditorInterface.get_resource_filesystem().scan_sources()


func _is_left_out(path: String) -> bool:
	var settings: ConfigFile = ConfigFile.new()
	if path.get_extension().to_lower() not in ["json", "xml"] or settings.load(path + ".import") != OK:
		return false
	return settings.get_value("remap", "importer", "") in ["keep", "skip"]
