@tool
extends ThrongTest

const Maker = preload("res://fixtures/sheets/maker.gd")
const ROOT = "user://first_open"
const PRESET = """[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
"""


func after_each():
	Maker.remove(ROOT)


## As on a build server. The editor finds the extension only after its scan has begun.
func test_a_project_that_was_never_opened_exports_its_sheets():
	var project = ProjectSettings.globalize_path(Maker.folder(ROOT))
	_copy("res://addons/throng", project + "addons/throng")
	Maker.write(project + "project.godot", "config_version=5\n")
	Maker.write(project + "export_presets.cfg", PRESET)
	Maker.write(project + "data.json", "{}")
	var sheets = [Maker.aseprite(project + "a.aseprite"), Maker.json(project + "b.json"), Maker.xml(project + "c.xml")]
	var output = []
	var arguments = ["--headless", "--path", project, "--export-pack", "Linux", project + "game.zip"]
	OS.execute(OS.get_executable_path(), arguments, output, true)

	var game = ZIPReader.new()
	eq(game.open(project + "game.zip"), OK, output[0])
	eq(game.read_file("data.json").get_string_from_utf8(), "{}")
	for sheet in sheets:
		var remap = ConfigFile.new()
		remap.parse(game.read_file(sheet.get_file() + ".import").get_string_from_utf8())
		var imported = game.read_file(remap.get_value("remap", "path").trim_prefix("res://"))
		check(Maker.walks(load(Maker.write(sheet + ".res", imported))), sheet)
	game.close()


func _copy(from, to):
	DirAccess.make_dir_recursive_absolute(to)
	for folder in DirAccess.get_directories_at(from):
		_copy(from.path_join(folder), to.path_join(folder))
	for file in DirAccess.get_files_at(from):
		DirAccess.copy_absolute(from.path_join(file), to.path_join(file))
