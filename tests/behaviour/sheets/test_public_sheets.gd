extends ThrongTest

const Cases = preload("res://fixtures/sheets/public_cases.gd")
const Maker = preload("res://fixtures/sheets/maker.gd")


func test_every_case_gives_what_is_expected():
	for root in [shared_path("sheets"), shared_path("repro/sheets")]:
		if root:
			_compare_cases(root)


func _compare_cases(root):
	var cases = DirAccess.get_directories_at(root)
	check(cases.size() > 0)
	for case in cases:
		var want = Cases.expected(root.path_join(case))
		var sheet = Cases.open(root.path_join(case))
		if not check(sheet, case):
			continue
		var clips = want.clips.duplicate()
		for later in want.get("later_tags_with_the_same_name", []):
			clips[later.name + "_2"] = later
		var names = clips.keys()
		names.sort()
		eq(sheet.get_animation_names(), names, case)
		for clip in clips:
			_compare(sheet, clip, clips[clip], "%s, %s" % [case, clip])


func _compare(sheet, clip, want, place):
	var order = _playing_order(want)
	eq(sheet.get_animation_loop(clip), want.repeat == 0, place)
	if not eq(sheet.get_frame_count(clip), order.size(), place):
		return
	var seconds = {}
	for step in order.size():
		var texture = sheet.get_frame_texture(clip, step)
		eq(_opaque_pixels(texture), want.opaque_pixels[order[step]], place)
		seconds[order[step]] = sheet.get_frame_duration(clip, step) / sheet.get_animation_speed(clip)
		if order[step] == 0:
			eq([texture.get_width(), texture.get_height()], want.first_frame_size, place)
	if want.seconds != null:
		near(seconds.values().reduce(func(sum, part): return sum + part), want.seconds, 1e-4, place)


func _playing_order(want):
	var one_pass = range(want.frames)
	if "reverse" in want.direction:
		one_pass.reverse()
	var bounces = "pingpong" in want.direction
	var order = one_pass.duplicate()
	for extra in (int(want.repeat) - 1) if want.repeat > 0 else int(bounces):
		if bounces:
			one_pass.reverse()
		order += one_pass.slice(int(bounces))
	return order.slice(0, -1) if bounces and want.repeat == 0 and order.size() > 1 else order


func _opaque_pixels(texture):
	var data = Maker.picture(texture).get_data()
	var count = 0
	for alpha in range(3, data.size(), 4):
		count += int(data[alpha] > 127)
	return count
