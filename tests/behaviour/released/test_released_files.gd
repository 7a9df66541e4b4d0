extends ThrongTest
## Files that version 0.1 saved open whole.

const Contents = preload("res://fixtures/released/contents.gd")
const Maker = preload("res://fixtures/sheets/maker.gd")
const FOLDER = Contents.FOLDER


func has_values(object, values, label):
	for property in values:
		eq(object.get(property), values[property], "%s %s" % [label, property])


func test_a_scene_keeps_every_value():
	var level = load(FOLDER + "level.tscn").instantiate()
	for path in Contents.LEVEL:
		has_values(level.get_node(path), Contents.LEVEL[path], path)
	var hero = level.get_node("Hero")
	eq(hero.states.size(), Contents.STATES.size())
	for index in hero.states.size():
		has_values(hero.states[index], Contents.STATES[index], "state")
	has_values(level.get_node("Hero/Body").frame_events[0], Contents.EVENT, "event")
	for path in ["Spawner", "Hero", "Torch"]:
		eq(level.get_node(path).throng, level.get_node("Throng"), path)
	eq(level.get_node("Throng").material.get_shader_parameter("throng_margin"), 3.0)
	check(Maker.walks(level.get_node("Torch").sprite_frames))
	level.free()


func test_a_scene_plays():
	var level = load(FOLDER + "level.tscn").instantiate()
	add_child(level)
	var throng = level.get_node("Throng")
	var ids = level.get_node("Spawner").spawn()
	var events = []
	level.get_node("Hero/Body").frame_event.connect(func(event): events.append(event))
	throng.advance(0.5)
	eq([ids.size(), throng.get_unit_count()], [7, 9])
	eq([throng.get_unit_animation(ids[0]), throng.get_unit_health(ids[0])], [&"rest", 5.0])
	eq([level.get_node("Hero").get_state(), level.get_node("Hero/Body").animation], [&"attack", &"swing"])
	eq(events, [&"hit"])
	check(level.get_node("Torch").is_playing())


func test_import_settings_give_the_clips_that_they_gave():
	for sheet in Contents.IMPORTS:
		var now = load(FOLDER + sheet)
		var then = load(FOLDER + sheet.get_basename() + "_imported.res")
		eq(now.get_animation_names(), then.get_animation_names(), sheet)
		eq(now.get_meta(&"throng_pivots"), then.get_meta(&"throng_pivots"), sheet)
		eq(now.get_meta(&"throng_events", []), then.get_meta(&"throng_events", []), sheet)
		for clip in then.get_animation_names():
			check(describe_clip(now, clip) == describe_clip(then, clip), "%s %s" % [sheet, clip])
	check(Maker.walks(load(FOLDER + "figure.aseprite")), "the backdrop is skipped")
	eq(load(FOLDER + "figure.aseprite").get_animation_loop(&"walk"), false)
	eq(load(FOLDER + "tagged.json").get_animation_loop(&"jump"), true)
	eq(load(FOLDER + "packed.json").get_animation_speed(&"walk"), 24.0)
	eq(load(FOLDER + "packed.json").get_meta(&"throng_pivots")[&"walk"][0], Vector2(3, 7))


func describe_clip(art, clip):
	var description = [art.get_animation_speed(clip), art.get_animation_loop(clip)]
	for frame in art.get_frame_count(clip):
		description += [art.get_frame_duration(clip, frame), Maker.picture(art.get_frame_texture(clip, frame)).data]
	return description


func test_a_snapshot_of_format_1_plays_on_as_it_did():
	var throng = Contents.add_throng(self)
	var bytes = FileAccess.get_file_as_bytes(FOLDER + "crowd.snapshot")
	eq(bytes.decode_u32(8), 1)
	eq(throng.load_state(bytes), OK)
	var rows = Contents.play_on(throng)
	var recorded = FileAccess.get_file_as_string(FOLDER + "crowd_played_on.txt").split("\n", false)
	eq(rows.size(), recorded.size())
	for index in mini(rows.size(), recorded.size()):
		# The tolerance is for the digits that the text leaves out.
		if not near(rows[index], str_to_var(recorded[index]), 1e-3, "row %d" % (index + 1)):
			return
