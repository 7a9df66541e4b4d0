extends ThrongTest

const Maker = preload("res://fixtures/sheets/maker.gd")
const GROUND = Vector2i(20, 30)


func after_each():
	Maker.remove("user://sheets")


func test_feet_stay_put_between_clips_of_different_sizes():
	var folder = Maker.folder("user://sheets")
	var page = Image.create_empty(4, 12, false, Image.FORMAT_RGBA8)
	page.fill(Color.RED)
	page.save_png(folder + "a.png")
	# Posts four pixels wide, each standing on the middle of its frame's bottom edge.
	var heights = {"crouch": 5, "stand": 12}
	var entries = {}
	for clip in heights:
		var size = Vector2i(heights[clip] * 2, heights[clip] + 3)
		entries[clip] = {
			"frame": Maker.rect(Rect2i(0, 0, 4, heights[clip])),
			"spriteSourceSize": Maker.rect(Rect2i(heights[clip] - 2, 3, 4, heights[clip])),
			"sourceSize": {"w": size.x, "h": size.y},
			"pivot": {"x": 0.5, "y": 1},
		}
	var view = make_view(Vector2i(40, 40))
	view.transparent_bg = true
	var sprite = ActiveAnimation.new()
	sprite.sprite_frames = ThrongSheets.load_file(Maker.write(folder + "a.json", JSON.stringify({"frames": entries})))
	sprite.position = GROUND
	view.add_child(sprite)
	for clip in heights:
		sprite.play(clip)
		await frames()
		eq(
			(await capture(view)).get_used_rect(),
			Rect2i(GROUND - Vector2i(2, heights[clip]), Vector2i(4, heights[clip]))
		)
