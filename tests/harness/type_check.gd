extends SceneTree
## Compiles every script of the project. `cargo xtask lint` runs it with untyped declarations as errors.


func _initialize() -> void:
	_compile("res://")
	quit()


func _compile(folder: String) -> void:
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension() == "gd":
			load(folder.path_join(file))
	for child: String in DirAccess.get_directories_at(folder):
		_compile(folder.path_join(child))
