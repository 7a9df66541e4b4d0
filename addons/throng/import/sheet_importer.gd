@tool
extends EditorImportPlugin
## Gives sprite sheets their place in the Import dock. The extension registers it and does the work.
##
## This is a script because the editor calls importers from other threads.

enum PivotMode { FROM_FILE, NONE, CENTER, BOTTOM_CENTER, PIXELS, FRACTION }

var _options: Array[Dictionary] = [
	{"name": "layers/skip", "default_value": PackedStringArray()},
	{
		"name": "pivot/mode",
		"default_value": PivotMode.FROM_FILE,
		"property_hint": PROPERTY_HINT_ENUM,
		"hint_string": "From File,None,Center,Bottom Center,Point in Pixels,Point as Fraction",
		"usage": PROPERTY_USAGE_DEFAULT | PROPERTY_USAGE_UPDATE_ALL_IF_MODIFIED,
	},
	{"name": "pivot/point", "default_value": Vector2.ZERO},
	{"name": "clips/loop", "default_value": PackedStringArray()},
	{"name": "clips/play_once", "default_value": PackedStringArray()},
	{
		"name": "clips/fps",
		"default_value": 10.0,
		"property_hint": PROPERTY_HINT_RANGE,
		"hint_string": "0.1,120,0.1,or_greater",
	},
]
var _import_sheet: Callable
var _selected: PackedStringArray = []
var _selected_frame: int = -1


func _init(import_sheet: Callable) -> void:
	_import_sheet = import_sheet


func _get_importer_name() -> String:
	return "throng.sheet"


func _get_visible_name() -> String:
	return "SpriteFrames (Throng)"


## The Import dock offers the importers whose "extension" a file's path ends in. The whole path of a selected JSON or
## XML sheet puts this one in that list, and claims no other file.
func _get_recognized_extensions() -> PackedStringArray:
	var extensions: PackedStringArray = ["aseprite", "ase", "tpsheet", "tpjson", "atlas"]
	return extensions + _selected_sheets() if _on_main_thread() else extensions


func _get_save_extension() -> String:
	return "res"


func _get_resource_type() -> String:
	return "SpriteFrames"


## Below the usual 1, so that an Aseprite, TexturePacker or Spine importer that the project has keeps its files.
func _get_priority() -> float:
	return 0.95


func _get_import_order() -> int:
	return IMPORT_ORDER_DEFAULT


func _can_import_threaded() -> bool:
	return false


func _get_preset_count() -> int:
	return 0


func _get_preset_name(_preset: int) -> String:
	return ""


func _get_import_options(_path: String, _preset: int) -> Array[Dictionary]:
	return _options.duplicate(true)


func _get_default_options() -> Dictionary:
	var defaults: Dictionary = {}
	for option: Dictionary in _get_import_options("", 0):
		defaults[option["name"]] = option["default_value"]
	return defaults


func _get_option_visibility(_path: String, option: StringName, options: Dictionary) -> bool:
	return option != &"pivot/point" or options.get("pivot/mode") in [PivotMode.PIXELS, PivotMode.FRACTION]


func _import(
	source: String, save_path: String, options: Dictionary, _variants: Array[String], _generated: Array[String]
) -> Error:
	if not _on_main_thread():
		return ERR_BUSY
	return _import_sheet.call(source, "%s.%s" % [save_path, _get_save_extension()], options)


func _selected_sheets() -> PackedStringArray:
	# An import asks for the extensions once for every file.
	if _selected_frame != Engine.get_process_frames():
		_selected_frame = Engine.get_process_frames()
		_selected = []
		for path: String in EditorInterface.get_selected_paths():
			if path.get_extension().to_lower() in ["json", "xml"] and FileAccess.file_exists(path + ".import"):
				_selected.append(path)
	return _selected


func _on_main_thread() -> bool:
	return OS.get_thread_caller_id() == OS.get_main_thread_id()
