@tool
extends ThrongTest

const Maker = preload("res://fixtures/sheets/maker.gd")
const ROOT = "res://dropped_sheets"

var files = EditorInterface.get_resource_filesystem()
var folder


func before_each():
	folder = Maker.folder(ROOT.path_join(str(Time.get_ticks_usec())))


func after_each():
	Maker.remove(ROOT)
	await _scan()


func test_dropped_sheets_become_sprite_frames_and_other_files_do_not():
	var sheets = [Maker.json(folder + "a b.JSON"), Maker.xml(folder + "b.xml"), Maker.aseprite(folder + "é.Ase")]
	var others = [Maker.write(folder + "save.json", '{"frames": 3}'), Maker.write(folder + "map.xml", "<map/>")]
	await _scan()
	for path in sheets:
		eq(files.get_file_type(path), "SpriteFrames", path)
		check(Maker.walks(load(path)), path)
		eq(ResourceUID.get_id_path(ResourceLoader.get_resource_uid(path)), path)
	eq(others.map(files.get_file_type), ["JSON", "TextFile"])
	eq(others.map(func(path): return FileAccess.file_exists(path + ".import")), [false, false])
	eq(load(others[0]).data.frames, 3)


func test_sheets_with_extensions_of_their_own_are_imported_and_follow_their_images():
	var sheets = [
		Maker.tpsheet(folder + "a.tpsheet"), Maker.json(folder + "b.tpjson"), Maker.libgdx(folder + "c.atlas")
	]
	await _scan()
	eq(sheets.map(files.get_file_type), ["SpriteFrames", "SpriteFrames", "SpriteFrames"])
	var loaded = sheets.map(func(path): return load(path))
	eq(loaded.map(Maker.walks), [true, true, true])
	await _next_second()
	Maker.pack(folder + "a.png", "trimmed merged", 200)
	Maker.pack(folder + "b.png", "", 200)
	Maker.pack(folder + "c.png", "trimmed rotated anticlockwise", 200)
	await _scan()
	eq(loaded.map(Maker.walks.bind(200)), [true, true, true])


func test_the_filesystem_menu_makes_sprite_frames_of_a_folder_or_of_images():
	var orc = Maker.folder(folder + "orc")
	var images = Maker.frame_images(Maker.folder(orc + "walk"))
	Maker.strip().save_png(orc + "Hit 2 (12x10).png")
	await _scan()
	var menu = load("res://addons/throng/editor/folder_menu.gd").new()
	eq(menu.create([orc]), [orc + "orc.tres"])
	eq(files.get_file_type(orc + "orc.tres"), "SpriteFrames")
	check(Maker.walks(load(orc + "orc.tres")))
	eq(load(orc + "orc.tres").get_frame_count(&"Hit 2"), 4)
	var text = FileAccess.get_file_as_string(orc + "orc.tres")
	check(images[0] in text and "ImageTexture" not in text, "it refers to the project's textures")
	eq(menu.create([images[1], orc + "Hit 2 (12x10).png"]), [orc + "orc_2.tres"], "no file is replaced")
	eq(load(orc + "orc_2.tres").get_frame_count(&"walk"), 1)


func test_a_sheet_can_be_dragged_onto_a_property():
	var path = Maker.json(folder + "a.json")
	await _scan()
	var picker = EditorResourcePicker.new()
	picker.base_type = "SpriteFrames"
	picker.size = Vector2(200, 40)
	var view = make_view(Vector2i(200, 40))
	view.add_child(picker)
	await frames(2)
	picker.force_drag({"type": "files", "files": PackedStringArray([path])}, null)
	var release = InputEventMouseButton.new()
	release.button_index = MOUSE_BUTTON_LEFT
	for event in [InputEventMouseMotion.new(), release]:
		event.position = Vector2(40, 20)
		view.push_input(event)
	check(Maker.walks(picker.edited_resource))


func test_an_open_scene_follows_its_sheets_and_their_images():
	var root = Node2D.new()
	root.name = "Level"
	var sheets = [Maker.json(folder + "a.json"), Maker.xml(folder + "b.xml"), Maker.aseprite(folder + "c.aseprite")]
	await _scan()
	for path in sheets:
		var sprite = AnimatedSprite2D.new()
		sprite.sprite_frames = load(path)
		root.add_child(sprite, true)
		sprite.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, folder + "level.tscn")
	EditorInterface.open_scene_from_path(folder + "level.tscn")
	await frames(2)
	var used = EditorInterface.get_edited_scene_root().get_children().map(func(sprite): return sprite.sprite_frames)
	var changed = {}
	for sheet in used:
		var path = sheet.resource_path
		sheet.changed.connect(func(): changed[path] = true)

	await _next_second()
	Maker.pack(folder + "a.png", "", 200)
	Maker.pack(folder + "b.png", "", 200)
	Maker.aseprite(sheets[2], 200)
	await _scan()
	eq(used.map(Maker.walks.bind(200)), [true, true, true])
	eq(changed.size(), 3)

	Maker.json(sheets[0], "", [{"name": "nod", "from": 0, "to": 1}, {"name": "walk", "from": 0, "to": 3}])
	await _scan()
	eq(used[0].get_animation_names(), ["nod", "walk"])
	EditorInterface.save_scene()
	check("sub_resource" not in FileAccess.get_file_as_string(folder + "level.tscn"))
	EditorInterface.call("close_scene")


func test_a_broken_save_keeps_the_last_good_import_and_is_reported_once():
	for path in [Maker.json(folder + "a.json"), Maker.aseprite(folder + "b.aseprite")]:
		await _scan()
		var loaded = load(path)
		await _next_second()
		Maker.write(path, FileAccess.get_file_as_bytes(path).slice(0, 200))
		await _scan()
		await _scan()
		var errors = take_errors()
		check(
			errors.size() == 1 and path in errors[0] and "cut off" in errors[0] and "last good" in errors[0],
			str(errors)
		)
		check(Maker.walks(loaded) and Maker.walks(ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)))


func test_a_sheet_that_fails_at_first_imports_once_it_is_mended():
	var sheets = [Maker.json(folder + "a.json"), Maker.aseprite(folder + "b.aseprite")]
	DirAccess.remove_absolute(folder + "a.png")
	Maker.write(sheets[1], FileAccess.get_file_as_bytes(sheets[1]).slice(0, 200))
	expect_error('a.json: the image "a.png" is missing')
	expect_error("b.aseprite: frame 1: the file is cut off")
	expect_error("Error importing")
	await _scan()
	await _scan()
	Maker.pack(folder + "a.png")
	Maker.aseprite(sheets[1])
	await _scan()
	eq(sheets.map(func(path): return Maker.walks(load(path))), [true, true])


func test_options_leave_layers_out_set_the_pivot_and_say_what_loops():
	var sheets = [Maker.aseprite(folder + "a.aseprite", 0, true), Maker.json(folder + "b.json")]
	await _scan()
	var loaded = sheets.map(func(path): return load(path))
	eq(Maker.picture(loaded[0].get_frame_texture(&"walk", 0)).get_pixel(0, 0), Maker.BACKDROP)
	await _reimport(sheets[0], {"layers/skip": PackedStringArray(["backdrop"])})
	await _reimport(sheets[1], {"clips/fps": 4.0})
	eq(loaded[1].get_animation_speed(&"walk"), 4.0)
	for index in 2:
		await _reimport(sheets[index], {"pivot/mode": 3, "clips/play_once": PackedStringArray(["walk"])})
		for sheet in [loaded[index], ThrongSheets.load_file(sheets[index])]:
			check(Maker.walks(sheet) and not sheet.get_animation_loop(&"walk"))
			eq(sheet.get_meta(&"throng_pivots")[&"walk"][0], Vector2(6, 10))
		for case in [[2, Vector2(6, 5)], [4, Vector2(0.25, 2)], [5, Vector2(3, 20)]]:
			await _reimport(sheets[index], {"pivot/mode": case[0], "pivot/point": Vector2(0.25, 2)})
			eq(loaded[index].get_meta(&"throng_pivots")[&"walk"][0], case[1])
		await _reimport(sheets[index], {"pivot/mode": 1, "clips/play_once": ["*"], "clips/loop": ["walk"]})
		check(not loaded[index].has_meta(&"throng_pivots") and loaded[index].get_animation_loop(&"walk"))


func test_the_import_dock_shows_a_json_sheets_options():
	var path = Maker.json(folder + "a.json")
	await _scan()
	EditorInterface.select_file(path)
	await frames(5)
	for tree in EditorInterface.get_file_system_dock().find_children("*", "Tree", true, false):
		if tree.is_visible_in_tree():
			tree.multi_selected.emit(tree.get_selected(), 0, true)
	var dock = EditorInterface.get_base_control().find_children("*", "ImportDock", true, false)[0]
	dock.call("make_visible")
	await frames(5)
	save_picture(await capture(dock.get_viewport()), "sheet-import-dock")
	eq(dock.find_children("*", "OptionButton", true, false)[0].text, "SpriteFrames (Throng)")
	dock.find_children("*", "EditorInspector", true, false)[0].get_edited_object().set("clips/fps", 3.0)
	(
		dock
		. find_children("*", "Button", true, false)
		. filter(func(b): return b.text.begins_with("Reimport"))[0]
		. pressed
		. emit()
	)
	await _scan()
	eq(load(path).get_animation_speed(&"walk"), 3.0)


func test_a_moved_sheet_keeps_its_id_and_options():
	var path = Maker.json(folder + "a.json")
	await _scan()
	await _reimport(path, {"clips/fps": 4.0})
	var id = ResourceLoader.get_resource_uid(path)
	for suffix in ["", ".import"]:
		DirAccess.rename_absolute(path + suffix, folder + "b.json" + suffix)
	await _scan()
	eq(ResourceUID.get_id_path(id), folder + "b.json")
	eq(load(folder + "b.json").get_animation_speed(&"walk"), 4.0)


func test_a_kept_sheet_and_an_ignored_folder_are_left_alone():
	var kept = '[remap]\n\nimporter="keep"\n'
	Maker.write(Maker.json(folder + "a.json") + ".import", kept)
	var ignored = Maker.json(Maker.folder(folder + "ignored") + "b.json")
	Maker.write(folder + "ignored/.gdignore", "")
	await _scan()
	eq(FileAccess.get_file_as_string(folder + "a.json.import"), kept)
	check(not FileAccess.file_exists(ignored + ".import"))
	check(Maker.walks(ThrongSheets.load_file(folder + "a.json")))
	DirAccess.remove_absolute(folder + "ignored/.gdignore")


func test_the_filesystem_menu_imports_a_kept_or_skipped_sheet_again():
	var paths = [Maker.json(folder + "a.json"), Maker.xml(folder + "b.xml"), Maker.write(folder + "save.json", "{}")]
	for index in 3:
		Maker.write(paths[index] + ".import", '[remap]\n\nimporter="%s"\n' % ["keep", "skip", "keep"][index])
	await _scan()
	expect_error("save.json")
	load("res://addons/throng/editor/sheet_menu.gd").new().import_again(paths)
	await files.sources_changed
	await frames(2)
	for path in paths.slice(0, 2):
		eq(files.get_file_type(path), "SpriteFrames", path)
		check(Maker.walks(load(path)), path)
	check("keep" in FileAccess.get_file_as_string(paths[2] + ".import"), "a file that is no sheet stays kept")


func test_an_unchanged_sheet_is_not_imported_again():
	var path = Maker.json(folder + "a.json")
	await _scan()
	var sheet = load(path)
	var texture = sheet.get_frame_texture(&"walk", 0)
	Maker.write(folder + "notes.txt", "")
	await _scan()
	eq(sheet.get_frame_texture(&"walk", 0), texture)


## What the Import dock's button does.
func _reimport(path, options):
	var config = ConfigFile.new()
	config.load(path + ".import")
	for key in options:
		config.set_value("params", key, options[key])
	config.save(path + ".import")
	files.reimport_files([path])
	await frames(2)


## The editor notices a changed file by its time, in whole seconds.
func _next_second():
	var now = int(Time.get_unix_time_from_system())
	while Time.get_unix_time_from_system() < now + 1.05:
		await frames()


func _scan():
	while files.is_scanning():
		await frames()
	files.scan()
	await files.sources_changed
	await frames(2)
