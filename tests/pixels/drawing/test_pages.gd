extends ThrongTest
## Every set of sheets that Godot can draw is drawn, whichever pages of the atlas it is on.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const PAGE_SIZE = "throng/rendering/max_atlas_page_size"

var twins


func before_each():
	twins = Twins.new(self)


func after_each():
	ProjectSettings.set_setting(PAGE_SIZE, null)


## A sheet that its frames fill. Each has a pattern of its own at the top left corner.
func grid(size, cell, hue = 0.0):
	var image = Art.filled(size, Color.from_hsv(hue, 1.0, 0.4))
	var regions = []
	for at in (size.x / cell) * (size.y / cell):
		regions.append(Rect2i(Vector2i(at % (size.x / cell), at / (size.x / cell)) * cell, Vector2i(cell, cell)))
		image.blit_rect(Art.pattern(Vector2i(9, 9), hue + 0.07 * at), Rect2i(0, 0, 9, 9), regions[-1].position)
	var whole = Art.texture(image)
	return Art.frames_of(regions.map(func(region): return Art.part(whole, region)))


## Fans out the corners of some frames of each sheet, with the sheets taking turns.
func add_corners(sheets, count):
	for at in count:
		var art = sheets[at % sheets.size()]
		var frame = at * 37 % art.get_frame_count(&"default")
		twins.add(art, Vector2(at * 11 % 120, at * 90 / count), {"frame": frame}, {"centered": false})


func batches():
	return twins.crowds[1].get_stats().batches


func texture_megabytes():
	return RenderingServer.get_rendering_info(RenderingServer.RENDERING_INFO_TEXTURE_MEM_USED) / 1048576.0


func test_full_sheets_of_4096_pixels_under_the_limit_of_mobile():
	ProjectSettings.set_setting(PAGE_SIZE, 4096)
	var sheets = [grid(Vector2i(4096, 4096), 256), grid(Vector2i(4096, 2048), 128, 0.5), Art.patterned()]
	await frames(2)
	var before = texture_megabytes()
	add_corners(sheets, 12)
	await twins.agree("unsorted")
	twins.sort_by_y()
	await twins.agree("sorted")
	check(texture_megabytes() - before < 20.0, "large sheets are not copied")


func test_one_sheet_spread_over_many_pages():
	ProjectSettings.set_setting(PAGE_SIZE, 1024)
	var images = range(7).map(func(at): return Art.pattern(Vector2i(129, 129), 0.14 * at))
	var art = Art.frames_of(range(300).map(func(at): return Art.texture(images[at % 7])))
	art.add_frame(&"default", Art.texture(Art.pattern(Vector2i(1100, 12))))
	for at in 51:
		var own = {"frame": at * 6 if at % 2 == 0 else 300 - at * 6, "flip_h": at % 3 == 0}
		twins.add(art, Vector2(at * 2, at * 3 / 2), own, {"centered": false})
	await twins.agree("unsorted")
	check(batches() > 4)
	twins.sort_by_y()
	await twins.agree("sorted")


func test_pages_that_alternate_in_a_sorted_crowd_are_merged():
	twins.sort_by_y()
	var sheets = [grid(Vector2i(2048, 1024), 128), grid(Vector2i(2048, 1024), 64, 0.5), Art.patterned()]
	add_corners(sheets, 12)
	await twins.agree("a few")
	await twins.agree("a few, later")
	eq(batches(), 12, "a few draw calls are not worth a copy")
	add_corners(sheets, 300)
	await twins.agree("before the merge")
	await twins.agree("after it")
	eq(batches(), 1)
	sheets[0].get_frame_texture(&"default", 0).atlas.update(Art.filled(Vector2i(2048, 1024), Color.YELLOW))
	await twins.agree("one of them edited")


func test_a_large_sheet_keeps_its_normal_map_and_does_not_bleed():
	var image = Art.filled(Vector2i(2048, 1024), Color.MAGENTA)
	image.fill_rect(Rect2i(2030, 1000, 10, 10), Color.GREEN)
	var whole = Art.texture(image)
	twins.add(Art.frames_of([Art.part(whole, Rect2(2030, 1000, 10, 10)), whole]), Vector2(9.3, 7.6))
	twins.set_all(twins.roots, {"texture_filter": CanvasItem.TEXTURE_FILTER_LINEAR, "scale": Vector2(5.3, 5.3)})
	for picture in (await twins.shoot()).slice(1):
		eq(Twins.count_colors(picture), 2, "only green and the background")

	twins = Twins.new(self)
	var maps = CanvasTexture.new()
	maps.diffuse_texture = Art.texture(Art.filled(Vector2i(2048, 1024), Color.GRAY))
	var normals = Art.filled(Vector2i(2048, 1024), Color(0.5, 0.5, 1.0))
	normals.blit_rect(Art.dome(Vector2i(32, 32)), Rect2i(0, 0, 32, 32), Vector2i(100, 100))
	maps.normal_texture = Art.texture(normals)
	var art = Art.frames_of([Art.part(maps, Rect2(100, 100, 32, 32)), maps])
	twins.add(art, Vector2(40, 40))
	twins.add(art, Vector2(90, 40), {"flip_h": true})
	twins.add_each(func(): return Art.light(Vector2(64, 20), 200, 30.0))
	await twins.agree("lit", 3)


func test_frames_far_into_a_page_are_exact():
	var pixels = Art.pattern(Vector2i(129, 129))
	var art = Art.frames_of(range(400).map(func(_at): return Art.texture(pixels)))
	for at in 400:
		twins.add(art, Vector2(at % 20 * 6, at / 20 * 4), {"frame": at}, {"centered": false})
	await twins.agree()
	eq(batches(), 1)


func test_a_viewport_texture_stays_live():
	var source = make_view(Vector2i(16, 16))
	var paint = Art.sprite(Color.WHITE, Vector2(8, 8))
	source.add_child(paint)
	twins.add(Art.frames_of([source.get_texture()]), Vector2(30, 30))
	for color in [Color.RED, Color.BLUE]:
		paint.modulate = color
		await frames(2)
		eq((await twins.agree())[1].get_pixel(30, 30), color)


func test_the_atlas_outlives_its_throngs_but_not_their_art():
	var view = twins.views[1]
	await frames(250)
	var before = texture_megabytes()
	var pixels = Art.filled(Vector2i(512, 512), Color.RED)
	var art = Art.frames_of(range(24).map(func(_at): return Art.texture(pixels)))
	var with_art = texture_megabytes()
	twins.crowds[1].spawn(art, Vector2(50, 50))
	await frames(2)
	var with_copy = texture_megabytes()
	check(with_copy > with_art + 20.0, "small frames are copied")
	twins.crowds.slice(1).map(func(throng): throng.free())
	await frames(130)
	near(texture_megabytes(), with_copy, 1.0, "with no throng")
	var next = Throng2D.new()
	view.add_child(next)
	next.spawn(art, Vector2(50, 50))
	eq((await capture(view)).get_pixel(50, 50), Color.RED)
	near(texture_megabytes(), with_copy, 1.0, "in the next level")
	next.free()
	art = null
	await frames(130)
	near(texture_megabytes(), before, 1.0, "once the art is freed")
