@tool
extends EditorContextMenuPlugin
# Offers to make a SpriteFrames of the folders or images that are selected in the FileSystem dock.

const ACTION: String = "Create SpriteFrames"
const IMAGE_EXTENSIONS: PackedStringArray = ["png", "webp", "jpg", "jpeg", "bmp", "tga"]


func _popup_menu(paths: PackedStringArray) -> void:
	if Array(paths).any(func(path: String) -> bool: return _is_folder(path) or _is_image(path)):
		var icon: Texture2D = EditorInterface.get_editor_theme().get_icon(&"SpriteFrames", &"EditorIcons")
		add_context_menu_item(ACTION, create, icon)


# Saves one resource for each folder, and one for all the images together. Gives their paths.
func create(paths: PackedStringArray) -> PackedStringArray:
	var saved: PackedStringArray = []
	for folder: String in Array(paths).filter(_is_folder):
		saved.append_array(_save(ThrongSheets.load_file(folder), folder))
	var images: PackedStringArray = Array(paths).filter(_is_image)
	if not images.is_empty():
		var folder: String = _common_folder(images)
		saved.append_array(_save(ThrongSheets._load_images(folder, images), folder))
	if not saved.is_empty():
		EditorInterface.select_file(saved[-1])
	return saved


# Names the file for its folder, and never replaces one. Gives its path, or nothing after an error.
func _save(frames: SpriteFrames, folder: String) -> PackedStringArray:
	if frames == null:
		_show_error(ThrongSheets.get_last_error())
		return []
	var folder_name: String = folder.trim_suffix("/").get_file()
	var stem: String = folder.path_join(folder_name if folder_name else "frames")
	var path: String = stem + ".tres"
	var number: int = 1
	while FileAccess.file_exists(path):
		number += 1
		path = "%s_%d.tres" % [stem, number]
	if ResourceSaver.save(frames, path) != OK:
		_show_error("%s cannot be written. Check the folder's permissions and the space on the disk." % path)
		return []
	EditorInterface.get_resource_filesystem().update_file(path)
	return [path]


func _show_error(text: String) -> void:
	EditorInterface.get_editor_toaster().push_toast(text, EditorToaster.SEVERITY_ERROR)


func _common_folder(paths: PackedStringArray) -> String:
	var folder: String = paths[0].get_base_dir()
	for path: String in paths:
		while folder != "res://" and not path.begins_with(folder + "/"):
			folder = folder.get_base_dir()
	return folder


func _is_folder(path: String) -> bool:
	return DirAccess.dir_exists_absolute(path)


func _is_image(path: String) -> bool:
	return path.get_extension().to_lower() in IMAGE_EXTENSIONS and not _is_folder(path)
