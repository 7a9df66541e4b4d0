extends "../crowds/crowd_case.gd"

const SOLDIER = "res://fixtures/snapshots/soldier.tscn"
const FIELDS = [
	"position",
	"velocity",
	"facing",
	"scale",
	"rotation",
	"health",
	"speed_scale",
	"custom",
	"move_speed",
	"radius",
	"mass",
	"attack_range",
	"lifetime",
	"tint",
	"frame",
	"team",
	"tag",
	"flip_h",
	"visible",
]


func everything() -> Array:
	var ids = throng.get_units()
	var seen = [ids, throng.get_unit_target_many(ids)]
	seen.append(Array(ids).map(func(id): return [throng.get_unit_state(id), throng.get_unit_animation(id)]))
	return seen + FIELDS.map(func(field): return throng.call("get_unit_%s_many" % field, ids))


func set_scene():
	throng.separation = 0.6
	throng.set_obstacles([1, 0, 0, 1], 2, Vector2(30, 30))


func start_battle():
	set_scene()
	var ids = throng.spawn_many(kind, scatter(120, Rect2(-150, -150, 300, 300)))
	throng.set_unit_attack_range_many(ids, 5.0)
	throng.set_unit_team_many(ids.slice(0, 40), 1)
	throng.engage_many(ids.slice(0, 40), 1, 90.0)
	throng.chase_many(ids.slice(30, 70), add_marker(Vector2(99, -99)))
	throng.move_to_many(ids.slice(70, 100), Vector2(-80, 0))
	throng.hold_many(ids.slice(100), &"attack", true, 0.7)
	throng.set_unit_lifetime_many(ids.slice(110), 1.0)
	throng.set_unit_tint(ids[1], Color.RED)
	throng.set_unit_tag(ids[2], 1 << 60)
	throng.set_unit_speed_scale(ids[3], 1.7)
	throng.despawn_many(ids.slice(50, 55))
	run(20)


func play_on() -> Array:
	var seen = []
	var note = func(ids, what = &"arrived"): seen.append([ids, what])
	var signals = [throng.states_entered, throng.animations_looped, throng.destinations_reached]
	signals.map(func(emitted): emitted.connect(note))
	for turn in 20:
		run(4)
		seen.append(throng.damage_many(throng.query_circle(Vector2(turn * 9 - 90, 0), 30.0), 2.0))
		seen.append([spawn(Vector2(turn, 0)), everything()])
	signals.map(func(emitted): emitted.disconnect(note))
	return [var_to_bytes(seen), throng.save_state()]


func test_a_rollback_plays_the_same_again():
	start_battle()
	var before = everything()
	var bytes = throng.save_state()
	var future = play_on()
	eq(throng.load_state(bytes), OK)
	check(everything() == before)
	check(play_on() == future)


func test_a_save_game_goes_on_in_a_new_scene():
	kind = load(SOLDIER)
	start_battle()
	var bytes = throng.save_state()
	var future = play_on()
	throng.free()
	$Marker.free()
	throng = add_throng()
	add_marker(Vector2(99, -99))
	set_scene()
	throng.spawn(make_art(), Vector2.ZERO)
	eq(throng.load_state(bytes), OK)
	eq(throng.get_unit_kind(throng.get_units()[0]), kind)
	check(play_on() == future)


func test_a_load_emits_nothing_and_leaves_nodes_and_the_scenes_settings_alone():
	var empty = throng.save_state()
	var node = make_controller()
	throng.add_child(node)
	var id = spawn(Vector2(-20, 5), {"velocity": Vector2.RIGHT})
	run(1)
	var bytes = throng.save_state()
	node.health = 9.0
	throng.separation = 0.25
	throng.set_obstacles([1], 1, Vector2(10, 10))
	var heard = []
	throng.states_entered.connect(func(ids, _state): heard.append(ids))
	throng.states_exited.connect(func(ids, _state): heard.append(ids))
	eq(throng.load_state(empty), OK)
	eq(throng.get_units(), [node.get_unit()])
	eq(throng.load_state(bytes), OK)
	run(1)
	eq([throng.get_units(), node.health, throng.separation, heard], [[id, node.get_unit()], 9.0, 0.25, []])
	throng.push_many([id], Vector2(-99, 5), 50.0)
	near(throng.get_unit_position(id).x, 0.0, 0.05)


func test_queries_and_drawing_follow_a_load():
	throng.cull_offscreen = false
	var ids = throng.spawn_many(kind, scatter(50, Rect2(0, 0, 99, 99)))
	var bytes = throng.save_state()
	throng.despawn_many(ids.slice(10))
	for warm_up in 50:
		throng.query_circle(Vector2.ZERO, 1.0)
	await frames(2)
	throng.load_state(bytes)
	eq(throng.query_circle(Vector2.ZERO, 999.0), ids)
	await frames(2)
	eq(throng.get_stats().drawn, 50)


func test_a_handler_saves_the_step_as_it_ends():
	var ids = [
		spawn(Vector2.ZERO, {"velocity": Vector2.ONE}), spawn(Vector2.ZERO, {"lifetime": 0.0}), spawn(Vector2.UP)
	]
	var saved = []
	throng.states_entered.connect(
		func(_ids, _state):
			throng.despawn(ids[2])
			saved.append(throng.save_state())
	)
	run(1)
	eq(saved, [throng.save_state()])
	throng.load_state(saved[0])
	eq(throng.get_units(), [ids[0]])


func test_a_handler_loads_and_the_undone_step_reports_no_more_of_baked_units():
	var doomed = spawn(Vector2.ZERO)
	var bytes = throng.save_state()
	var node = make_controller({"velocity": Vector2.ONE})
	throng.add_child(node)
	throng.set_unit_lifetime(doomed, 0.0)
	var later = spawn(Vector2.ZERO, {"velocity": Vector2.ONE})
	var heard = []
	throng.states_exited.connect(func(_ids, _state): heard.append(throng.load_state(bytes)))
	throng.states_entered.connect(func(ids, _state): heard.append_array(Array(ids)))
	run(3)
	eq(heard, [OK, node.get_unit()])
	eq([throng.has_unit(doomed), throng.has_unit(later)], [true, false])


func test_a_kind_with_no_path_loads_only_into_the_throng_that_baked_it():
	var id = throng.spawn(make_art(), Vector2.ONE)
	var bytes = throng.save_state()
	var other = add_throng()
	var kept = other.spawn_many(kind, [Vector2.ZERO, Vector2.ZERO])
	expect_error("Throng2D.load_state: the snapshot holds a kind that has no path")
	eq(other.load_state(bytes), ERR_CANT_RESOLVE)
	eq(other.get_units(), kept)
	for passing in 150:
		throng.clear()
		throng.spawn(make_art(["idle"]), Vector2.ZERO)
	eq(throng.load_state(bytes), OK)
	eq(throng.get_unit_position(id), Vector2.ONE)


func test_art_that_is_built_into_a_scene_is_found_again():
	var id = throng.spawn(load(SOLDIER).get_state().get_node_property_value(1, 0), Vector2.ZERO)
	var bytes = throng.save_state()
	throng.free()
	throng = add_throng()
	eq(throng.load_state(bytes), OK)
	eq(throng.get_unit_animation(id), &"walk")


func test_a_snapshot_that_cannot_be_read_changes_nothing():
	start_battle()
	var bytes = throng.save_state()
	run(1)
	var before = throng.save_state()
	expect_error("Throng2D.load_state: these bytes are not a snapshot", 2)
	eq(throng.load_state([]), ERR_FILE_UNRECOGNIZED)
	eq(throng.load_state(var_to_bytes({"units": []})), ERR_FILE_UNRECOGNIZED)
	expect_error("is cut off after 500 bytes")
	eq(throng.load_state(bytes.slice(0, 500)), ERR_FILE_CORRUPT)
	bytes[900] ^= 1
	expect_error("is damaged: its checksum does not match")
	eq(throng.load_state(bytes), ERR_FILE_CORRUPT)
	bytes.encode_u32(8, 3)
	expect_error("has format version 3")
	eq(throng.load_state(bytes), ERR_FILE_UNRECOGNIZED)
	check(throng.save_state() == before)
