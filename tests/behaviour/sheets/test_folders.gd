extends ThrongTest
## Folders of images, and `from_strips`.

const Maker = preload("res://fixtures/sheets/maker.gd")
const STRIP = "res://fixtures/sheets/folder/walk (12x10).png"

var folder


func before_each():
	folder = Maker.folder("user://sheets/mod")


func after_each():
	Maker.remove("user://sheets")


func test_a_folder_of_strips_and_one_of_frames():
	Maker.strip().save_png(folder + "walk (12x10).png")
	Image.create_empty(48, 16, false, Image.FORMAT_RGB8).save_jpg(folder + "Idle.jpg")
	var strips = ThrongSheets.load_file(folder)
	check(Maker.walks(strips))
	eq([strips.get_frame_count(&"Idle"), strips.get_frame_texture(&"Idle", 2).get_size()], [3, Vector2(16, 16)])

	var other = Maker.folder("user://sheets/other")
	Maker.frame_images(Maker.folder(other + "walk"))
	check(Maker.walks(ThrongSheets.load_file(other.trim_suffix("/"))))
	check(Maker.walks(ThrongSheets.load_file(ProjectSettings.globalize_path(other))))


func test_a_folder_in_the_project_uses_the_projects_textures():
	var art = ThrongSheets.load_file("res://fixtures/sheets/folder")
	check(Maker.walks(art))
	eq(art.get_frame_texture(&"walk", 0).atlas, load(STRIP))
	eq(art.get_frame_texture(&"idle/up", 1), load("res://fixtures/sheets/folder/idle/up/frame_1.png"))


func test_links_lead_neither_out_of_a_folder_nor_round_in_it():
	Maker.strip().save_png(folder + "walk (12x10).png")
	Maker.strip().save_png(Maker.folder("user://sheets/other") + "secret (12x10).png")
	var outside = ProjectSettings.globalize_path("user://sheets/other")
	var links = {"file (12x10).png": outside + "/secret (12x10).png", "out": outside, "loop": "."}
	for link in links:
		DirAccess.open(folder).create_link(links[link], folder + link)
	eq(ThrongSheets.load_file(folder).get_animation_names(), ["walk"])
	for link in links:
		DirAccess.open(folder).remove(link)


func test_a_folder_that_cannot_be_read_names_the_cause():
	expect_error("holds no PNG")
	eq(ThrongSheets.load_file(folder), null)
	Maker.strip().save_png(folder + "walk.png")
	expect_error('"walk.png": it is 48x10, which does not divide into square frames')
	eq(ThrongSheets.load_file(folder), null)
	expect_error("path is empty")
	eq(ThrongSheets.load_file(""), null)


func test_from_strips_takes_the_size_that_is_given_or_named_or_else_squares():
	var texture = ImageTexture.create_from_image(Maker.strip())
	var art = ThrongSheets.from_strips({"walk": texture}, Maker.SIZE, 7.0)
	check(Maker.walks(art))
	eq(
		[art.get_animation_names(), art.get_animation_speed(&"walk"), art.get_animation_loop(&"walk")],
		[["walk"], 7, true]
	)
	eq(art.get_frame_texture(&"walk", 0).atlas, texture)
	check(Maker.walks(ThrongSheets.from_strips({"walk (12x10).png": texture})))
	check(Maker.walks(ThrongSheets.from_strips({&"walk": load(STRIP)})))
	var squares = ImageTexture.create_from_image(Image.create_empty(40, 8, false, Image.FORMAT_RGBA8))
	eq(ThrongSheets.from_strips({"fly": squares}).get_frame_count(&"fly"), 5)


func test_squares_that_cut_through_the_figures_get_a_warning_with_the_likely_size():
	var wide = Image.create_empty(96, 16, false, Image.FORMAT_RGBA8)
	var square = wide.duplicate()
	for frame in 4:
		wide.fill_rect(Rect2i(24 * frame + 6, 2, 12, 12), Color.RED)
	square.fill_rect(Rect2i(2, 2, 28, 12), Color.RED)
	square.fill_rect(Rect2i(34, 2, 12, 12), Color.RED)
	wide.save_png(folder + "run.png")
	square.save_png(folder + "hit.png")
	expect_warning('If its frames are 24x16, put "(24x16)" in its name', 2)
	eq(ThrongSheets.load_file(folder).get_frame_count(&"run"), 6)
	eq(ThrongSheets.from_strips({"run": ImageTexture.create_from_image(wide)}).get_frame_count(&"run"), 6)


func test_from_strips_names_a_wrong_argument():
	var strips = {"walk": ImageTexture.create_from_image(Maker.strip())}
	var cases = {
		"strips is empty": [{}],
		'strip "walk": it is 48x10': [strips],
		"frames of 13x10": [strips, Vector2i(13, 10)],
		"frame_size is (-1, 10)": [strips, Vector2i(-1, 10)],
		"fps is NaN": [strips, Maker.SIZE, NAN],
		"is not a texture": [{"walk": null}],
		"the key 3": [{3: strips.walk}],
	}
	for words in cases:
		expect_error(words)
		eq(Callable(ThrongSheets, "from_strips").callv(cases[words]), null, words)
		check(words in ThrongSheets.get_last_error())
