extends SceneTree
## Compiles every script of the project. `cargo xtask lint` runs it with untyped declarations as errors.


func _initialize() -> void:
	if _accepts_untyped():
		push_error("Untyped declarations in the addon are not errors here, so this check would prove nothing.")
	_compile("res://")
	quit()


func _accepts_untyped() -> bool:
	var script: GDScript = GDScript.new()
	script.resource_path = "res://addons/throng/untyped.gd"
	script.source_code = "var untyped = 1"
	Engine.print_error_messages = false
	var result: Error = script.reload()
	Engine.print_error_messages = true
	return result == OK


func _compile(folder: String) -> void:
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			load(folder.path_join(file))
	for child: String in DirAccess.get_directories_at(folder):
		_compile(folder.path_join(child))
