extends ThrongTest


func before_each():
	seed(1)


func test_every_example_runs_with_a_caption():
	var names = DirAccess.get_directories_at("res://examples")
	check(names.size() >= 13, str(names))
	for example in names:
		var scene = _open(example)
		await frames(100)
		var labels = scene.find_children("*", "Label", true, false)
		check(labels.any(func(label): return label.text.length() > 20), "%s has a caption" % example)
		eq(take_errors(), [], example)
		scene.free()


func test_the_drop_in_keeps_step_with_the_engine():
	var scene = _open("drop_in")
	var clips = {}
	for sample in 20:
		await frames(17)
		var ours = scene.get_node("ActiveAnimation")
		var engine = scene.get_node("AnimatedSprite2D")
		eq(ours.animation, engine.animation)
		near(ours.frame + ours.frame_progress, engine.frame + engine.frame_progress, 0.2)
		clips[ours.animation] = true
	eq(clips.size(), 4)


func test_each_state_is_shown():
	var entered = await _states_entered("states", 6)
	check(entered.has_all([&"spawn", &"hurt", &"frozen", &"move"]), str(entered))


func test_nodes_walk_and_attack():
	var entered = await _states_entered("nodes", 3)
	check(entered.has_all([&"move", &"attack"]), str(entered))


func test_punches_kill_and_the_dead_revive():
	var entered = await _states_entered("events", 6)
	check(entered.has_all([&"death", &"idle"]), str(entered))


func test_robots_patrol_back_and_forth():
	var arrivals = []
	_open("orders").throng.destinations_reached.connect(func(ids): arrivals.append_array(ids))
	await frames(14 * 60)
	check(arrivals.size() >= 30, "20 robots arrived %d times" % arrivals.size())


func test_slimes_pass_the_wall_only_by_the_gate():
	var throng = _open("obstacles").throng
	var in_wall = 0
	for sample in 90:
		await frames(10)
		for spot in throng.get_unit_position_many(throng.get_units()):
			in_wall += int(spot.x > 0 and spot.x < 16 and (spot.y < -16 or spot.y > 48))
	eq(in_wall, 0)
	var through = throng.query_rect(Rect2(30, -200, 400, 400)).size()
	check(through > 100, "most of the 150 are through, not %d" % through)


func test_the_fight_repeats():
	var scene = _open("snapshots")
	var ends = []
	for attempt in 2:
		scene._rewind()
		scene.get_node("Timer").start()
		await frames(300)
		var ids = scene.throng.get_units()
		ends.append([scene.throng.get_unit_position_many(ids), scene.throng.get_unit_health_many(ids)])
	eq(ends[0], ends[1])
	check(Array(ends[0][1]).min() <= 0.0, "some have died")


func _open(example):
	var scene = load("res://examples/%s/%s.tscn" % [example, example]).instantiate()
	add_child(scene)
	return scene


func _states_entered(example, seconds):
	var entered = {}
	_open(example).get_node("Throng2D").states_entered.connect(func(_ids, state): entered[state] = true)
	await frames(seconds * 60)
	return entered
