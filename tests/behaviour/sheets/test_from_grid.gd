extends ThrongTest

const CELL = Vector2i(10, 8)

var texture = ImageTexture.create_from_image(Image.create_empty(40, 24, false, Image.FORMAT_RGBA8))


func test_cells_count_row_by_row_with_the_defaults():
	var sheet = ThrongSheets.from_grid(texture, CELL, {"move": {"first": 3, "count": 3}})
	eq(sheet.get_animation_names(), ["move"])
	eq([sheet.get_animation_speed(&"move"), sheet.get_animation_loop(&"move")], [10.0, true])
	eq(_regions(sheet, &"move"), [Rect2(30, 0, 10, 8), Rect2(0, 8, 10, 8), Rect2(10, 8, 10, 8)])
	eq(sheet.get_frame_texture(&"move", 0).atlas, texture)


func test_margin_and_spacing():
	var clips = {&"default": {first = 2, count = 2, fps = 4, loop = false}}
	var sheet = ThrongSheets.from_grid(texture, CELL, clips, Vector2i(1, 3), Vector2i(2, 4))
	eq([sheet.get_animation_speed(&"default"), sheet.get_animation_loop(&"default")], [4.0, false])
	eq(_regions(sheet, &"default"), [Rect2(25, 3, 10, 8), Rect2(1, 15, 10, 8)])


func test_cells_may_be_listed_in_any_kind_of_array():
	var typed: Array[int] = [8, 0, 8]
	for cells in [[8, 0, 8], typed, PackedInt32Array(typed), JSON.parse_string("[8, 0, 8]")]:
		var clips: Dictionary[String, Dictionary] = {"walk": {"cells": cells}}
		var regions = _regions(ThrongSheets.from_grid(texture, CELL, clips), &"walk")
		eq(regions, [Rect2(0, 16, 10, 8), Rect2(0, 0, 10, 8), Rect2(0, 16, 10, 8)])


func test_a_bad_clip_is_named_with_its_value():
	for case in [
		[{"first": 10, "count": 3}, "cell 12 is outside the grid of 4 columns and 3 rows"],
		[{"first": -1, "count": 3}, "cell -1"],
		[{"first": 1e300, "count": 3}, "outside the grid"],
		[{"first": 0.5, "count": 3}, "first is 0.5"],
		[{"first": 0}, "neither count nor cells"],
		[{"count": 0}, "count is 0"],
		[{"count": 1 << 60}, "too many frames"],
		[{"count": 1, "fps": NAN}, "fps is nan"],
		[{"count": 1, "fps": -1}, "fps is -1"],
		[{"count": 1, "loop": "no"}, 'loop is "no"'],
		[{"count": 1, "speed": 3}, 'the key "speed" is unknown'],
		[{"count": 1, "cells": [1]}, "only one"],
		[{"cells": []}, "cells is []"],
		[{"cells": 3}, "cells is 3"],
		[{"cells": [null]}, "cells is"],
		[null, "not a dictionary"],
	]:
		_refused(ThrongSheets.from_grid(texture, CELL, {"move": case[0]}), case[1])
		check(ThrongSheets.get_last_error().begins_with('clip "move"'))


func test_bad_arguments_are_named():
	var clips = {"move": {"count": 1}}
	_refused(ThrongSheets.from_grid(null, CELL, clips), "texture is null")
	_refused(ThrongSheets.from_grid(texture, Vector2i.ZERO, clips), "frame_size is (0, 0)")
	_refused(ThrongSheets.from_grid(texture, Vector2i(41, 1), clips), "fits in a texture of 40x24")
	_refused(ThrongSheets.from_grid(texture, CELL, clips, -Vector2i.ONE), "margin")
	_refused(ThrongSheets.from_grid(texture, CELL, {}), "clips is empty")
	_refused(ThrongSheets.from_grid(texture, CELL, {3: {"count": 1}}), "the key 3")


func _regions(sheet, clip):
	return range(sheet.get_frame_count(clip)).map(func(index): return sheet.get_frame_texture(clip, index).region)


func _refused(sheet, words):
	eq(sheet, null)
	check(words in ThrongSheets.get_last_error(), ThrongSheets.get_last_error())
	eq(take_errors().size(), 1)
