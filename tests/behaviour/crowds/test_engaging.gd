extends "crowd_case.gd"

const FOES = 1 << 1


func fighter(at: Vector2 = Vector2.ZERO, max_distance: float = INF) -> int:
	var id = spawn(at, {"attack_range": 10.0})
	throng.engage_many([id], FOES, max_distance)
	return id


func foe(at: Vector2, values: Dictionary = {}) -> int:
	return spawn(at, values.merged({"team": 1}))


func target_of(id: int) -> int:
	return throng.get_unit_target_many([id])[0]


func test_it_goes_for_the_nearest_living_enemy_that_has_a_radius():
	var id = fighter()
	spawn(Vector2(30, 0))
	foe(Vector2(40, 0), {"health": 0.0})
	foe(Vector2(50, 0), {"radius": 0.0})
	var far = foe(Vector2(300, 0))
	var close = foe(Vector2(0, -200))
	run(1)
	eq(target_of(id), close)
	near(throng.get_unit_velocity(id), Vector2(0, -100))
	throng.despawn(close)
	run(1)
	eq(target_of(id), far)
	throng.damage_many([far], 1.0)
	run(1)
	eq([target_of(id), throng.get_unit_velocity(id)], [0, Vector2.ZERO])


func test_it_never_goes_for_itself():
	var ids = [spawn(Vector2.ZERO), spawn(Vector2(99, 0))]
	throng.engage_many(ids, -1)
	run(1)
	eq(throng.get_unit_target_many(ids), [ids[1], ids[0]])


func test_it_follows_its_order_while_no_enemy_is_near_enough():
	var arrived = arrivals()
	var id = fighter(Vector2.ZERO, 50.0)
	var enemy = foe(Vector2(150, 40))
	throng.move_to_many([id], Vector2(300, 0))
	run(60)
	eq([target_of(id), throng.get_unit_position(id).y], [0, 0.0])
	run(60)
	eq([target_of(id), throng.get_unit_state(id)], [enemy, &"attack"])
	throng.damage_many([enemy], 1.0)
	run(120)
	eq(arrived, [id])


func test_no_teams_ends_it_and_stop_does_not():
	var id = fighter()
	var enemy = foe(Vector2(20, 0))
	run(2)
	throng.stop_many([id])
	run(1)
	eq([target_of(id), throng.get_unit_state(id)], [enemy, &"attack"])
	throng.engage_many([id], 0)
	run(1)
	eq([target_of(id), throng.get_unit_state(id)], [0, &"idle"])


func test_range_is_edge_to_edge_and_a_negative_one_never_attacks():
	foe(Vector2.ZERO, {"radius": 20.0})
	var ids = [fighter(Vector2(38, 0)), fighter(Vector2(38.1, 0)), fighter(Vector2(5, 0))]
	throng.set_unit_attack_range(ids[2], -1.0)
	run(1)
	eq(ids.map(throng.get_unit_state), [&"attack", &"move", &"move"])


func test_the_target_is_kept_for_the_swing():
	var id = fighter()
	var first = foe(Vector2(25, 0))
	var hits = []
	throng.frame_events_reached.connect(func(ids, _event): hits.append_array(throng.get_unit_target_many(ids)))
	run(3)
	var nearer = foe(Vector2(-10, 0))
	run(20)
	eq([hits, throng.get_unit_flip_h(id)], [[first], false])
	run(24)
	eq([hits, throng.get_unit_flip_h(id)], [[first, nearer], true])


func test_the_next_target_gets_a_whole_swing():
	var id = fighter()
	var first = foe(Vector2(20, 0))
	var second = foe(Vector2(22, 0))
	run(11)
	throng.damage_many([first], 1.0)
	run(2)
	eq([target_of(id), throng.get_unit_state(id), throng.get_unit_frame(id)], [second, &"attack", 0])


func test_a_swing_that_plays_to_its_end_keeps_a_target_that_fled_or_died():
	var attack = {"priority": 20, "can_move": false, "play_to_end": true}
	kind = pack(make_controller({"states": make_state(&"attack", attack)}))
	var id = fighter()
	var first = foe(Vector2(20, 0))
	var second = foe(Vector2(200, 0))
	run(5)
	throng.set_unit_position(first, Vector2(900, 0))
	run(5)
	eq([target_of(id), throng.get_unit_state(id)], [first, &"attack"])
	throng.despawn(first)
	run(5)
	eq([target_of(id), throng.get_unit_position(id)], [first, Vector2.ZERO])
	run(15)
	eq([target_of(id), throng.get_unit_state(id)], [second, &"move"])


func test_a_node_is_an_enemy_too():
	var node = make_controller({"team": 1, "position": Vector2(80, 0), "health": 2.0})
	throng.add_child(node)
	fighter()
	throng.frame_events_reached.connect(func(ids, _event): throng.damage_many(throng.get_unit_target_many(ids), 1.0))
	run(120)
	eq([node.health, node.get_state()], [0.0, &"death"])


func test_two_armies_fight_to_the_end():
	kind = pack(make_controller({"attack_range": 4.0, "health": 2.0, "corpse_time": 0.2}))
	throng.separation = 0.7
	var reds = throng.spawn_many(kind, scatter(300, Rect2(-700, -200, 300, 400)))
	var blues = throng.spawn_many(kind, scatter(200, Rect2(400, -200, 300, 400), 2))
	throng.set_unit_team_many(blues, 1)
	throng.engage_many(reds, FOES)
	throng.engage_many(blues, 1)
	throng.frame_events_reached.connect(func(ids, _event): throng.damage_many(throng.get_unit_target_many(ids), 1.0))
	run(1500)
	eq(throng.filter_units(blues, null), [])
	check(throng.get_unit_count() in range(1, 300))
	eq(throng.filter_units(reds, null, -1, &"idle").size(), throng.get_unit_count())
