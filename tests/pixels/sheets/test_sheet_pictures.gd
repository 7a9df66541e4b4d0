extends ThrongTest

const Cases = preload("res://fixtures/sheets/public_cases.gd")
const Maker = preload("res://fixtures/sheets/maker.gd")


func after_each():
	Maker.remove("user://sheets")


func test_trimmed_and_rotated_frames_draw_like_the_plain_figure():
	var folder = Maker.folder("user://sheets")
	var style = "trimmed merged rotated"
	var plain = SpriteFrames.new()
	plain.add_animation(&"walk")
	for pose in Maker.POSES:
		plain.add_frame(&"walk", ImageTexture.create_from_image(Maker.figure(pose)))
	var want = await _walk_both_ways(plain)
	for path in [
		Maker.json(folder + "a.json", style), Maker.xml(folder + "b.xml", style), Maker.aseprite(folder + "c")
	]:
		same_pixels(await _walk_both_ways(ThrongSheets.load_file(path)), want, 0, path)


func test_grid_cells_do_not_bleed_when_filtered():
	var image = Image.create_empty(12, 12, false, Image.FORMAT_RGBA8)
	image.fill(Color.MAGENTA)
	image.fill_rect(Rect2i(4, 4, 4, 4), Color.GREEN)
	var view = make_view(Vector2i(28, 28))
	var texture = ImageTexture.create_from_image(image)
	var sprite = _add_sprite(view, ThrongSheets.from_grid(texture, Vector2i(4, 4), {"a": {"cells": [4]}}), &"a", 0)
	sprite.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR
	sprite.scale = Vector2(7, 7)
	var want = Image.create_empty(28, 28, false, Image.FORMAT_RGBA8)
	want.fill(Color.GREEN)
	same_pixels(await capture(view), want, 1)


func test_a_loaded_figure_has_no_grey_rim_when_filtered():
	var image = Image.create_empty(8, 8, false, Image.FORMAT_RGBA8)
	image.fill_rect(Rect2i(2, 2, 3, 4), Color.WHITE)
	var folder = Maker.folder("user://sheets")
	image.save_png(folder + "a.png")
	var xml = '<TextureAtlas imagePath="a.png"><SubTexture name="a" x="0" y="0" width="8" height="8"/></TextureAtlas>'
	var white = Image.create_empty(56, 56, false, Image.FORMAT_RGBA8)
	white.fill(Color.WHITE)
	for path in [folder, Maker.write(folder + "a.xml", xml)]:
		var view = make_view(white.get_size())
		var ground = ColorRect.new()
		ground.size = view.size
		view.add_child(ground)
		var sprite = _add_sprite(view, ThrongSheets.load_file(path), &"a", 0)
		sprite.texture_filter = CanvasItem.TEXTURE_FILTER_LINEAR
		sprite.scale = Vector2(7, 7)
		same_pixels(await capture(view), white, 1, path)


## Saves target/pictures/sheet-CASE, for the eye: pixel counts miss a wrong offset or turn.
func test_contact_sheets_of_the_public_cases():
	var root = shared_path("sheets")
	for case in DirAccess.get_directories_at(root) if root else PackedStringArray():
		var sheet = Cases.open(root.path_join(case))
		var view = make_view(Vector2i(1024, 1024))
		var at = Vector2.ZERO
		var bottom = 0.0
		for clip in sheet.get_animation_names():
			for index in mini(sheet.get_frame_count(clip), 12):
				var size = sheet.get_frame_texture(clip, index).get_size()
				var zoom = maxf(floorf(64.0 / maxf(size.x, size.y)), 1.0)
				if at.x + size.x * zoom > view.size.x:
					at = Vector2(0, bottom + 2)
				var back = ColorRect.new()
				back.color = Color.LIGHT_GRAY if index > 0 else Color.LIGHT_BLUE
				back.position = at
				back.size = size * zoom
				view.add_child(back)
				_add_sprite(back, sheet, clip, index).scale = Vector2(zoom, zoom)
				at.x += back.size.x + 2
				bottom = maxf(bottom, at.y + back.size.y)
		view.size.y = int(bottom)
		var picture = await capture(view)
		save_picture(picture, "sheet-" + case)
		for back in view.get_children():
			back.get_child(0).hide()
		check(picture.get_data() != (await capture(view)).get_data(), case + " draws something")
		view.free()


func _walk_both_ways(sheet):
	var view = make_view(Maker.SIZE * Vector2i(Maker.POSES.size(), 2))
	for index in Maker.POSES.size():
		for row in 2:
			var sprite = _add_sprite(view, sheet, &"walk", index)
			sprite.position = Maker.SIZE * Vector2i(index, row)
			sprite.flip_h = row == 1
	return await capture(view)


func _add_sprite(parent, sheet, clip, index):
	var sprite = AnimatedSprite2D.new()
	sprite.sprite_frames = sheet
	sprite.animation = clip
	sprite.frame = index
	sprite.centered = false
	parent.add_child(sprite)
	return sprite
