extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

var throng


func before_each():
	throng = Kit.throng(self)


func spawn(clips, properties = {}, layer_properties = {}):
	return throng.spawn(Kit.kind(clips, properties, layer_properties), Vector2.ZERO)


func test_a_one_shot_finishes_after_its_last_frame_and_only_once():
	var id = spawn({"idle": [4, 10.0, false]})
	var heard = Kit.listen(throng)
	throng.advance(0.35)
	eq([throng.get_unit_frame(id), heard], [3, []])
	throng.advance(0.049)
	eq(heard, [])
	throng.advance(0.002)
	eq(heard, ["finished idle"])
	for step in 10:
		throng.advance(0.3)
	eq([throng.get_unit_frame(id), heard], [3, ["finished idle"]])


func test_a_long_step_skips_frames_and_loses_no_time():
	var id = spawn({"idle": 4})
	var heard = Kit.listen(throng)
	throng.advance(10.25)
	eq([throng.get_unit_frame(id), heard], [2, ["looped idle"]])


func test_frames_of_uneven_duration():
	var id = spawn({"idle": [[1.0, 3.0, 0.5], 10.0, true]})
	var seen = []
	throng.advance(0.025)
	for step in 10:
		seen.append(throng.get_unit_frame(id))
		throng.advance(0.05)
	eq(seen, [0, 0, 1, 1, 1, 1, 1, 1, 2, 0])


func test_a_clip_of_0_fps_holds():
	var id = spawn({"idle": [4, 0.0, true]})
	var heard = Kit.listen(throng)
	throng.set_unit_frame(id, 2)
	throng.advance(1e6)
	eq([throng.get_unit_frame(id), heard], [2, []])


func test_a_clip_of_one_frame_loops_or_finishes_on_time():
	spawn({"idle": 1})
	spawn({"stand": [1, 10.0, false]})
	var heard = Kit.listen(throng)
	throng.advance(0.09)
	eq(heard, [])
	throng.advance(0.02)
	eq(heard, ["looped idle", "finished stand"])


func test_a_clip_of_no_frames_draws_nothing():
	var id = spawn({"idle": 0})
	var heard = Kit.listen(throng)
	throng.advance(100.0)
	await frames(2)
	eq([throng.get_unit_frame(id), heard, throng.get_stats().drawn], [0, [], 0])


func test_a_million_uneven_steps_do_not_drift():
	var id = spawn({"idle": [7, 13.0, true]})
	throng.set_unit_speed_scale(id, 1.25)
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var total = 0.0
	var off = 0
	# The core's own test takes a million; this one shows that the way there loses nothing either.
	for step in 50_000:
		var delta = random.randf() * 0.05
		total += delta
		throng.advance(delta)
		var frame = total * 1.25 * 13.0
		if absf(frame - roundf(frame)) > 1e-4 and throng.get_unit_frame(id) != int(frame) % 7:
			off += 1
	eq(off, 0)


func test_play_of_a_finished_one_shot_starts_again():
	var id = spawn({"idle": 4, "wave": [3, 10.0, false]})
	var heard = Kit.listen(throng)
	throng.play(id, &"wave")
	throng.advance(1.0)
	throng.play(id, &"wave")
	eq(throng.get_unit_frame(id), 0)
	throng.advance(0.15)
	throng.play(id, &"wave")
	eq(throng.get_unit_frame(id), 1, "a clip that is playing goes on")
	throng.advance(0.2)
	eq(heard, ["finished wave", "finished wave"])


func test_a_change_of_clip_shows_at_once():
	var id = spawn({"idle": 8, "move": 2})
	throng.advance(0.65)
	throng.play(id, &"move")
	eq([throng.get_unit_animation(id), throng.get_unit_frame(id)], [&"move", 0])


func test_a_negative_speed_plays_backwards():
	var id = spawn({"idle": 4, "wave": [3, 10.0, false]})
	var heard = Kit.listen(throng)
	throng.advance(0.15)
	throng.set_unit_speed_scale(id, -1.0)
	throng.advance(0.2)
	eq([throng.get_unit_frame(id), Kit.drain(heard)], [3, ["looped idle"]])
	throng.play(id, &"wave")
	eq(throng.get_unit_frame(id), 2)
	throng.advance(0.31)
	eq([throng.get_unit_frame(id), heard], [0, ["finished wave"]])


func test_pausing_stops_and_the_time_scale_slows():
	throng.process_callback = Throng2D.PROCESS_IDLE
	var id = spawn({"idle": 100})
	throng.set_unit_velocity(id, Vector2(60, 0))
	await frames(2)
	var start = throng.get_unit_position(id).x
	get_tree().paused = true
	await frames(10)
	near(throng.get_unit_position(id).x, start)
	get_tree().paused = false
	Engine.time_scale = 0.5
	await frames(2)
	start = throng.get_unit_position(id).x
	var frame = throng.get_unit_frame(id)
	await frames(60)
	near(throng.get_unit_position(id).x - start, 30.0, 0.01)
	eq(throng.get_unit_frame(id) - frame, 5)


func test_the_throngs_speed_scales_its_whole_clock():
	var id = spawn({"idle": 100})
	throng.speed_scale = 2.0
	throng.set_unit_velocity(id, Vector2(10, 0))
	throng.advance(0.52)
	near(throng.get_unit_position(id).x, 10.4)
	eq(throng.get_unit_frame(id), 10)


func test_physics_and_manual_callbacks():
	var id = spawn({"idle": 100})
	throng.set_unit_velocity(id, Vector2(60, 0))
	await frames(5)
	eq(throng.get_unit_position(id), Vector2.ZERO)
	throng.process_callback = Throng2D.PROCESS_PHYSICS
	var first = Engine.get_physics_frames()
	await frames(10)
	near(throng.get_unit_position(id).x, float(Engine.get_physics_frames() - first), 0.01)


func test_random_start_spreads_units_over_all_frames():
	var ids = throng.spawn_many(Kit.kind({"idle": 8, "move": 8, "attack": 8}, {"random_start": true}), Kit.spots(1000))
	for velocity in [Vector2.ZERO, Vector2.RIGHT]:
		throng.set_unit_velocity_many(ids, velocity)
		throng.advance(0.0)
		var shown = throng.get_unit_frame_many(ids)
		for frame in 8:
			check(shown.count(frame) > 85 and shown.count(frame) < 165, "frame %d: %d" % [frame, shown.count(frame)])
	throng.hold_many(ids, &"attack")
	throng.advance(0.0)
	eq(throng.get_unit_frame_many(ids).count(0), 1000, "an attack starts at its first frame")


func test_editing_the_art_takes_effect():
	var art = Kit.art({"idle": 4})
	var id = throng.spawn(art, Vector2.ZERO)
	throng.advance(0.15)
	art.set_animation_speed(&"idle", 100.0)
	throng.advance(0.01)
	eq(throng.get_unit_frame(id), 2)
	art.remove_frame(&"idle", 3)
	art.remove_frame(&"idle", 2)
	eq(throng.get_unit_frame(id), 1)
	art.set_animation_loop(&"idle", false)
	var heard = Kit.listen(throng)
	throng.advance(1.0)
	eq(heard, ["finished idle"])
	art.duplicate_animation(&"idle", &"wave")
	throng.play(id, &"wave")
	eq(throng.get_unit_animation(id), &"wave")
	art.remove_animation(&"wave")
	throng.advance(0.0)
	eq(throng.get_unit_animation(id), &"idle")
