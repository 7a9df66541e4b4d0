extends "fight_case.gd"


func test_a_slow_changes_every_way_of_moving_for_its_time_and_no_value():
	var ids = [spawn(Vector2.ZERO, {"velocity": Vector2(100, 0)}), spawn(Vector2.ZERO), spawn(Vector2.ZERO)]
	throng.apply_effect_many(ids, make_effect(&"slow", {"speed_factor": 0.25, "tint": Color.BLUE}))
	run(30)
	near(throng.get_unit_position(ids[0]).x, 12.5, 0.01)
	throng.move_to_many([ids[1]], Vector2(999, 0))
	throng.chase_many([ids[2]], add_marker(Vector2(999, 0)))
	run(30)
	eq(throng.has_effect_many(ids, &"slow"), [0, 0, 0])
	run(30)
	for index in 3:
		near(throng.get_unit_position(ids[index]).x, [75.0, 62.5, 62.5][index], 0.01)
	eq([throng.get_unit_move_speed(ids[1]), throng.get_unit_tint(ids[1])], [100.0, Color.WHITE])


func test_effects_multiply_and_one_of_a_name_is_renewed():
	var id = spawn(Vector2.ZERO)
	throng.apply_effect_many([id], make_effect(&"slow", {"speed_factor": 0.5}))
	throng.apply_effect_many([id], make_effect(&"haste", {"speed_factor": 3.0, "seconds": INF}))
	run(45)
	throng.apply_effect_many([id], make_effect(&"slow", {"speed_factor": 0.5}))
	run(45)
	eq(throng.get_unit_speed_factor(id), 1.5)
	throng.advance(1e6)
	eq(throng.get_unit_speed_factor(id), 3.0)
	throng.remove_effect_many([id], &"haste")
	eq([throng.get_unit_speed_factor(id), throng.has_effect_many([id], &"haste")[0]], [1.0, 0])


func test_a_burn_deals_the_same_however_time_is_cut_and_reports_a_death_in_its_step():
	var node = make_controller({"health": 100.0})
	throng.add_child(node)
	var ids = [foe(Vector2.ZERO), foe(Vector2.ZERO, {"health": 5.0}), node.get_unit()]
	throng.apply_effect_many(ids, make_effect(&"burn", {"damage_per_second": 10.0}))
	var entered = []
	throng.states_entered.connect(func(units, state): entered.append([Array(units), state]))
	throng.advance(0.75)
	eq(entered, [[[ids[1]], &"death"]])
	throng.advance(0.75)
	eq(throng.get_unit_health_many(ids), [90.0, -2.5, 90.0])


func test_a_node_keeps_its_effects_and_data_when_its_kind_changes():
	var node = make_controller()
	throng.add_child(node)
	var id = node.get_unit()
	throng.apply_effect_many([id], make_effect(&"slow", {"speed_factor": 0.5}))
	throng.set_unit_data(id, &"xp", 4.0)
	node.random_start = true
	eq([throng.get_unit_speed_factor(id), throng.get_unit_data(id, &"xp")], [0.5, 4.0])


func test_healing_stops_at_the_cap_and_does_not_lower_health():
	var ids = [foe(Vector2.ZERO, {"health": 4.0}), foe(Vector2.ZERO)]
	throng.set_unit_health_cap_many(ids, 10.0)
	throng.damage_many(ids, -50.0)
	eq(throng.get_unit_health_many(ids), [10.0, 100.0])


func test_data_is_0_until_set_and_a_new_unit_has_none():
	var ids = throng.spawn_many(kind, scatter(3, Rect2(0, 0, 9, 9)))
	throng.set_unit_data_many(ids.slice(1), &"gold", [5.0, -2.0])
	throng.set_unit_data(ids[1], &"armor", 1.0)
	throng.despawn(ids[0])
	ids[0] = spawn(Vector2.ZERO)
	run(1)
	eq(throng.get_unit_data_many(ids, &"gold"), [0.0, 5.0, -2.0])
	eq(throng.get_unit_data_many(ids, &"armor"), [0.0, 1.0, 0.0])


func test_wrong_arguments_change_nothing():
	var id = spawn(Vector2.ZERO)
	expect_error("apply_effect_many: effect is null. Give a ThrongEffect")
	throng.apply_effect_many([id], null)
	expect_error("ThrongEffect.speed_factor is -1. Give a factor from 0 to 1000")
	throng.apply_effect_many([id], make_effect(&"slow", {"speed_factor": -1.0}))
	expect_error("set_unit_data: value is NaN")
	throng.set_unit_data(id, &"xp", NAN)
	expect_error("health_cap is 0.0. Give more than 0")
	throng.set_unit_health_cap(id, 0.0)
	eq([throng.has_effect_many([id], &"slow")[0], throng.get_unit_data(id, &"xp")], [0, 0.0])


func test_a_fight_goes_on_bit_for_bit_after_a_load():
	var burn = make_effect(&"burn", {"damage_per_second": 3.0, "speed_factor": 0.7})
	var arrow = shot_kind({"max_hits": 3, "turn_rate": 2.0, "interval": 0.3}, {"move_speed": 200.0})
	var archer = attacker_kind({"projectile": arrow, "cooldown": 0.2, "effect": burn}, {"attack_range": 120.0})
	throng.engage_many(throng.spawn_many(archer, scatter(20, Rect2(-200, 0, 50, 200))), FOES)
	for spot in scatter(60, Rect2(0, 0, 99, 200)):
		throng.set_unit_data(foe(spot, {"health": 6.0, "velocity": Vector2(-30, 0)}), &"xp", spot.x)
	run(100)
	var bytes = throng.save_state()
	var hits = listen_to_hits()
	run(100)
	var future = [hits.duplicate(), throng.save_state()]
	check(hits.size() > 30, str(hits.size()))
	hits.clear()
	eq(throng.load_state(bytes), OK)
	run(100)
	check([hits, throng.save_state()] == future)
