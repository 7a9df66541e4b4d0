extends ThrongTest
## The release suite runs these in an exported game.

const Maker = preload("res://fixtures/sheets/maker.gd")
const FOLDER = "res://fixtures/sheets/imported/"
const SHEETS = ["native.aseprite", "packed.json", "sparrow.xml"]


func test_sheets_load_as_sprite_frames():
	for file in SHEETS:
		check(Maker.walks(load(FOLDER + file)), file)
		check(Maker.walks(ThrongSheets.load_file(FOLDER + file)), file)
	for file in ["godot.tpsheet", "defold.tpjson", "libgdx.atlas"]:
		check(Maker.walks(load(FOLDER + file)), file)
		check(Maker.walks(ThrongSheets.load_file(FOLDER + file)), file)
	eq(load(FOLDER + "native.aseprite").get_meta(&"throng_pivots")[&"walk"][0], Vector2(6, 9))


func test_a_scene_that_uses_them_loads_on_a_thread():
	var level = (await load_on_a_thread(FOLDER + "level.tscn")).instantiate()
	add_child(level)
	eq(level.get_child_count(), SHEETS.size())
	for sprite in level.get_children():
		check(Maker.walks(sprite.sprite_frames), sprite.name)


func test_other_json_and_xml_files_stay_as_they_are():
	eq(load(FOLDER + "cutscene.json").data.frames[0].frame, 12)
	check(FileAccess.get_file_as_string(FOLDER + "cutscene.json").begins_with("{"))
	check(FileAccess.get_file_as_string(FOLDER + "dialogue.xml").begins_with("<dialogue>"))
	for file in ["cutscene.json", "dialogue.xml"]:
		check(not FileAccess.file_exists(FOLDER + file + ".import"), file)


func test_a_sheet_that_is_not_imported_finds_its_imported_image():
	check(Maker.walks(ThrongSheets.load_file(FOLDER + "packed.txt")))
