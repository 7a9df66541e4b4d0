extends ThrongTest

const Maker = preload("res://fixtures/sheets/maker.gd")
const WALK = [{"name": "walk", "from": 0, "to": 3}]

var folder


func before_each():
	folder = Maker.folder("user://sheets/mod")


func after_each():
	Maker.remove("user://sheets")


func test_one_animation_gives_the_same_pixels_however_it_was_exported():
	for style in ["", "trimmed", "merged", "trimmed merged", "rotated", "trimmed merged rotated"]:
		check(Maker.walks(ThrongSheets.load_file(Maker.json(folder + "a.json", style, WALK))), "Aseprite " + style)
		check(Maker.walks(ThrongSheets.load_file(Maker.json(folder + "a.json", style))), "TexturePacker " + style)
		check(Maker.walks(ThrongSheets.load_file(Maker.xml(folder + "a.xml", style))), "Sparrow " + style)
	check(Maker.walks(ThrongSheets.load_file(Maker.aseprite(folder + "a.aseprite"))))
	check(Maker.walks(ThrongSheets.load_file(Maker.tpsheet(folder + "a.tpsheet"))))
	check(Maker.walks(ThrongSheets.load_file(Maker.libgdx(folder + "a.atlas"))))


func test_a_ping_pong_tag_plays_there_and_back():
	var tags = [{"name": "nod", "from": 0, "to": 2, "direction": "pingpong"}]
	var sprite = AnimatedSprite2D.new()
	sprite.sprite_frames = ThrongSheets.load_file(Maker.json(folder + "a.json", "", tags))
	eq(sprite.sprite_frames.get_animation_names(), ["nod"])
	add_child(sprite)
	sprite.play(&"nod")
	var poses = range(3).map(func(pose): return Maker.figure(pose).get_data())
	var shown = []
	while true:
		shown.append(poses.find(Maker.picture(sprite.sprite_frames.get_frame_texture(&"nod", sprite.frame)).get_data()))
		if shown.size() == 7:
			break
		await sprite.frame_changed
	eq(shown, [0, 1, 2, 1, 0, 1, 2])
	await frames()


func test_pivots_and_events_are_metadata():
	var sheet = ThrongSheets.load_file(Maker.aseprite(folder + "a.ase"))
	eq(sheet.get_meta(&"throng_pivots").keys(), ["walk"])
	var pivots = sheet.get_meta(&"throng_pivots")["walk"]
	check(pivots is PackedVector2Array)
	eq(pivots, Maker.POSES.map(func(_pose): return Vector2(6, 9)))
	eq(sheet.get_meta(&"throng_events"), [{"animation": &"walk", "frame": 2, "event": &"step"}])
	eq(ThrongSheets.load_file(Maker.json(folder + "a.json")).get_meta_list(), [])


func test_any_path_name_and_extension_will_do():
	for file in ["Héros 英雄.JSON", "no extension", "misnamed.xml"]:
		var path = Maker.json(folder + file)
		for form in [path, ProjectSettings.globalize_path(path), path.replace("mod/", "mod\\")]:
			check(Maker.walks(ThrongSheets.load_file(form)), form)


func test_an_image_is_found_in_another_letter_case_or_format():
	var path = Maker.json(folder + "a.json", "trimmed rotated")
	DirAccess.rename_absolute(folder + "a.png", folder + "A.PNG")
	check(Maker.walks(ThrongSheets.load_file(path)))
	Image.load_from_file(folder + "A.PNG").save_webp(folder + "a.webp")
	DirAccess.remove_absolute(folder + "A.PNG")
	check(Maker.walks(ThrongSheets.load_file(path)))


func test_an_image_with_no_alpha_can_be_turned():
	var path = Maker.json(folder + "a.json", "rotated")
	var image = Image.create_empty(64, 16, false, Image.FORMAT_RGB8)
	image.fill(Color.WHITE)
	image.save_jpg(folder + "a.jpg")
	DirAccess.remove_absolute(folder + "a.png")
	var turned = Maker.picture(ThrongSheets.load_file(path).get_frame_texture(&"walk", 1))
	eq(turned.get_used_rect(), Rect2i(Vector2i.ZERO, Maker.SIZE))


func test_every_call_reads_the_file_again():
	var first = ThrongSheets.load_file(Maker.aseprite(folder + "a.ase"))
	var second = ThrongSheets.load_file(Maker.aseprite(folder + "a.ase", 200))
	check(Maker.walks(first) and Maker.walks(second, 200))


func test_a_tag_past_the_last_frame_is_named():
	_refused(Maker.json(folder + "a.json", "", [{"name": "leap", "from": 2, "to": 4}]), 'tag "leap"')


func test_a_frame_outside_its_image_is_named():
	var path = Maker.json(folder + "a.json")
	Image.create_empty(30, 16, false, Image.FORMAT_RGBA8).save_png(folder + "a.png")
	_refused(path, 'frame "walk_2.png"')


func test_missing_and_cut_off_files_are_named():
	_refused(folder + "none.json", "no such file")
	_refused("user://sheets/mod", "no such file")
	var path = Maker.json(folder + "a.json")
	Maker.write(folder + "a.png", FileAccess.get_file_as_bytes(folder + "a.png").slice(0, 60))
	eq(ThrongSheets.load_file(path), null)
	check('a.png" is cut off' in take_errors()[-1])
	DirAccess.remove_absolute(folder + "a.png")
	_refused(path, 'the image "a.png" is missing')
	_refused(Maker.write(path, FileAccess.get_file_as_string(path).left(100)), "cut off at line")


func test_success_clears_the_last_error():
	_refused(folder + "none.json", "no such file")
	check(ThrongSheets.load_file(Maker.json(folder + "a.json")))
	eq(ThrongSheets.get_last_error(), "")


func test_a_mod_cannot_name_an_image_outside_its_folder():
	var text = FileAccess.get_file_as_string(Maker.json("user://sheets/other.json"))
	var outside = "user://sheets/other.png"
	for written in ["../other.png", outside, ProjectSettings.globalize_path(outside)]:
		_refused(Maker.write(folder + "a.json", text.replace("other.png", written)), "is missing from " + folder)
	if DirAccess.open(folder).create_link(ProjectSettings.globalize_path(outside), folder + "other.png") == OK:
		_refused(Maker.write(folder + "a.json", text), "is missing")


func test_a_resource_from_outside_the_project_is_not_loaded():
	ResourceSaver.save(SpriteFrames.new(), folder + "a.tres")
	_refused(folder + "a.tres", "can run scripts")


func _refused(path, words):
	eq(ThrongSheets.load_file(path), null)
	var error = ThrongSheets.get_last_error()
	check(error.begins_with(path + ": ") and words in error, error)
	var logged = take_errors()
	check(logged.size() == 1 and error in logged[0], str(logged))
