extends ThrongTest
## Any SpriteFrames is drawn as AnimatedSprite2D draws it.

const Art := preload("art.gd")
const Twins := preload("twins.gd")
const FLIPS = [[false, false], [true, false], [false, true], [true, true]]

var twins


func before_each():
	twins = Twins.new(self)


func add_flips(art, y, look = {}, frame = 0):
	for at in 4:
		var own = {"flip_h": FLIPS[at][0], "frame": frame}
		twins.add(art, Vector2(16 + 30 * at, y), own, look.merged({"flip_v": FLIPS[at][1]}))


func test_an_asymmetric_frame_in_all_four_flips():
	add_flips(Art.patterned(), 12)
	add_flips(Art.patterned(), 40, {"offset": Vector2(3, -5)})
	add_flips(Art.patterned(Vector2i(11, 15)), 60, {"offset": Vector2(-2, 4), "centered": false})
	var pictures = await twins.agree()
	eq(pictures[1].get_pixel(15, 5), Color.WHITE, "the white bar is at the top")
	save_picture(pictures[1], "drawing_flips")


func test_trimmed_frames_do_not_jump_when_flipped():
	var sheet = Art.texture(Art.pattern(Vector2i(40, 30)))
	var trimmed = [
		Art.part(sheet, Rect2(0, 0, 9, 12), Rect2(2, 7, 11, 8)),
		Art.part(sheet, Rect2(20, 5, 14, 6), Rect2(5, 1, 6, 14))
	]
	var art = Art.frames_of(trimmed)
	add_flips(art, 12)
	add_flips(art, 40, {"offset": Vector2(2, 1)}, 1)
	add_flips(art, 62, {"centered": false})
	await twins.agree()


func test_nested_and_overhanging_regions():
	var sheet = Art.texture(Art.pattern(Vector2i(40, 30)))
	var outer = Art.part(sheet, Rect2(4, 2, 24, 20), Rect2(2, 2, 4, 4))
	var parts = [Art.part(outer, Rect2(0, 0, 12, 14), Rect2(1, 2, 4, 2)), Art.part(sheet, Rect2(32, 22, 14, 12))]
	var art = Art.frames_of(
		parts + [Art.part(Art.texture(Art.pattern(Vector2i(10, 8))), Rect2()), null, AtlasTexture.new()]
	)
	for frame in 5:
		add_flips(art, 10 + 19 * frame, {}, frame)
	await twins.agree()


func test_compressed_and_unusual_images():
	var images = [Art.pattern(Vector2i(14, 14)), Art.pattern(Vector2i(16, 16)), Art.pattern(Vector2i(16, 16))]
	images[0].convert(Image.FORMAT_LA8)
	images[1].compress(Image.COMPRESS_S3TC)
	images[2].convert(Image.FORMAT_RGBF)
	var stretched = Art.texture(Art.pattern(Vector2i(8, 8)))
	stretched.set_size_override(Vector2i(16, 16))
	var art = Art.frames_of(images.map(Art.texture) + [stretched])
	for frame in 4:
		add_flips(art, 12 + 22 * frame, {}, frame)
	await twins.agree("", 6)


func test_frames_past_the_precision_of_half_floats():
	var sheet = Art.filled(Vector2i(128, 40), Color.BLACK)
	for frame in 5120:
		sheet.set_pixel(frame % 128, frame / 128, Color8(frame % 128 * 2, frame / 128 * 6, 255))
	var whole = Art.texture(sheet)
	var art = Art.frames_of(range(5120).map(func(at): return Art.part(whole, Rect2(at % 128, at / 128, 1, 1))))
	var wanted = [0, 1022, 1023, 1024, 2046, 2047, 2048, 2049, 4095, 4096, 4097, 5119]
	for at in wanted.size():
		twins.add(art, Vector2(8 + 10 * at, 20), {"frame": wanted[at], "scale": Vector2(8, 8)})
	var pictures = await twins.agree()
	eq(pictures[1].get_pixel(108, 20), Color8(2, 192, 255), "frame 4,097")


func test_frames_ringed_with_magenta_show_none():
	var sheet = Art.filled(Vector2i(24, 12), Color.MAGENTA)
	sheet.fill_rect(Rect2i(1, 1, 10, 10), Color.GREEN)
	sheet.fill_rect(Rect2i(13, 1, 9, 9), Color.GREEN)
	var whole = Art.texture(sheet)
	var art = Art.frames_of([Art.part(whole, Rect2(1, 1, 10, 10)), Art.part(whole, Rect2(13, 1, 9, 9)), whole])
	for at in 24:
		var own = {"frame": at % 2, "flip_h": at % 3 == 0, "rotation": 0.3 * (at / 16)}
		twins.add(art, Vector2(6 + 11.5 * (at % 6), 6 + 11.25 * (at / 6)), own, {"flip_v": at % 5 == 0})
	for filter in [CanvasItem.TEXTURE_FILTER_NEAREST, CanvasItem.TEXTURE_FILTER_LINEAR]:
		for zoom in [0.37, 1.0, 1.7, 3.0, 7.3]:
			twins.set_all(twins.roots, {"texture_filter": filter, "scale": Vector2(zoom, zoom)})
			for picture in (await twins.shoot()).slice(1):
				eq(Twins.count_colors(picture), 2, "only green and the background, at zoom %s" % zoom)


func test_the_filter_is_inherited_and_can_change():
	add_flips(Art.patterned(), 12)
	twins.set_all(twins.roots, {"scale": Vector2(3, 3), "texture_filter": CanvasItem.TEXTURE_FILTER_LINEAR})
	var smooth = await twins.agree("linear", 2)
	twins.set_all(twins.crowds, {"texture_filter": CanvasItem.TEXTURE_FILTER_NEAREST})
	var sharp = await twins.agree("nearest")
	check(Twins.count_colors(smooth[1]) > Twins.count_colors(sharp[1]))


func test_only_a_sheet_with_mipmaps_uses_them():
	var checks = Art.pattern(Vector2i(64, 64))
	for at in 32:
		checks.fill_rect(Rect2i(2 * at, 0, 1, 64), Color.WHITE if at % 3 else Color.BLACK)
	var mipmapped = checks.duplicate()
	mipmapped.generate_mipmaps()
	for at in 3:
		var own = {"scale": Vector2.ONE / (2 << at)}
		twins.add(Art.frames_of([Art.texture(checks)]), Vector2(20 + 40 * at, 20), own)
		twins.add(Art.frames_of([Art.texture(mipmapped)]), Vector2(20 + 40 * at, 60), own)
	twins.set_all(twins.roots, {"texture_filter": CanvasItem.TEXTURE_FILTER_LINEAR_WITH_MIPMAPS})
	await twins.agree("", 4)


func test_pixel_snapping():
	for at in 12:
		var look = {"offset": Vector2(0.3 * at, -0.25 * at), "centered": at % 4 > 0}
		var art = Art.patterned(Vector2i(9 + at % 2, 11 + at % 3))
		twins.add(art, Vector2(6.3 + 10.45 * (at % 4), 8.5 + 12.3 * (at / 4)), {"flip_h": at % 3 == 0}, look)
	twins.set_all(
		twins.views, {"snap_2d_transforms_to_pixel": true, "canvas_transform": Transform2D().scaled(Vector2(2, 2))}
	)
	await twins.agree("transforms")
	twins.sort_by_y()
	await twins.agree("transforms, sorted")
	twins.set_all(twins.views, {"snap_2d_transforms_to_pixel": false, "snap_2d_vertices_to_pixel": true})
	twins.set_all(twins.roots, {"position": Vector2(0.01, 0.01)})
	# The engine's own sprite keeps its rounded offset until it is drawn again.
	twins.units.map(func(unit): unit[0].queue_redraw())
	await twins.agree("vertices", 0, 0.01)


func test_a_pivot_keeps_the_feet_put():
	var art = Art.frames_of([Art.texture(Art.pattern(Vector2i(12, 16))), Art.texture(Art.pattern(Vector2i(20, 10)))])
	art.set_meta(&"throng_pivots", {&"default": PackedVector2Array([Vector2(3, 16), Vector2(7, 10)])})
	add_flips(art, 24)
	add_flips(art, 64, {}, 1)
	for at in 8:
		var sprite = twins.units[at][0]
		var size = art.get_frame_texture(&"default", sprite.frame).get_size()
		var pivot = art.get_meta(&"throng_pivots").default[sprite.frame]
		sprite.offset = (size / 2.0 - pivot) * Vector2(-1 if sprite.flip_h else 1, -1 if sprite.flip_v else 1)
	await twins.agree()


func test_edits_take_effect():
	var whole = Art.texture(Art.pattern(Vector2i(40, 30)))
	var cut = Art.part(whole, Rect2(0, 0, 12, 12))
	var art = Art.frames_of([cut])
	add_flips(art, 20)
	await twins.agree("at first")
	cut.region = Rect2(10, 4, 20, 16)
	# The engine's own sprite does not notice a new region.
	twins.units.map(func(unit): unit[0].queue_redraw())
	await twins.agree("another region")
	whole.update(Art.pattern(Vector2i(40, 30), 0.5))
	await twins.agree("other pixels")
	whole.set_image(Art.pattern(Vector2i(300, 200), 0.2))
	twins.units.map(func(unit): unit[0].queue_redraw())
	await twins.agree("a larger image")
	art.set_frame(&"default", 0, Art.texture(Art.pattern(Vector2i(18, 22), 0.7)))
	await twins.agree("another texture")


func test_sheets_added_later_leave_the_others_as_they_were():
	for at in 8:
		twins.add(Art.patterned(Vector2i(20 + 30 * at, 20), 0.1 * at), Vector2(64, 12 + 10 * at))
		await twins.agree("sheet %d" % at)


func test_a_frame_too_large_for_any_page_is_drawn():
	add_flips(Art.patterned(), 20)
	await twins.agree()
	var huge = Art.frames_of([Art.part(Art.texture(Art.pattern(Vector2i(8, 8))), Rect2(0, 0, 20000, 20000))])
	twins.add(huge, Vector2(50, 40), {}, {"centered": false})
	add_flips(Art.patterned(Vector2i(14, 14), 0.4), 50)
	await frames(3)
	await twins.agree()


func test_sprite_frames_from_real_projects():
	var files = [
		"durations/player.tres",
		"four-directions/player_frames.tres",
		"png-per-frame/mob.tres",
		"two-sheets/inkdrinker.tres"
	]
	twins.set_all(twins.views, {"size": Vector2i(640, 640)})
	for row in files.size():
		var path = shared_path("sheets/spriteframes-" + files[row])
		if path.is_empty():
			return
		var art = load_outside(path)
		var clips = art.get_animation_names()
		for at in 4:
			var clip = clips[at % clips.size()]
			var own = {"frame": at % art.get_frame_count(clip), "flip_h": at % 2 == 1}
			twins.add(art, Vector2(10 + 155 * at, 10 + 155 * row), own, {"animation": clip, "centered": false})
	save_picture((await twins.agree("", 1))[1], "drawing_real_sheets")


## Loads a .tres whose images lie beside it and have not been imported.
func load_outside(path):
	var text = RegEx.create_from_string(' uid="[^"]*"').sub(FileAccess.get_file_as_string(path), "", true)
	for found in RegEx.create_from_string('path="([^"]*)"').search_all(text):
		var file = found.get_string(1).get_file()
		ResourceSaver.save(
			Art.texture(Image.load_from_file(path.get_base_dir().path_join(file))), "user://%s.res" % file
		)
		text = text.replace(found.get_string(), 'path="user://%s.res"' % file)
	FileAccess.open("user://" + path.get_file(), FileAccess.WRITE).store_string(text)
	return load("user://" + path.get_file())
