extends "fight_case.gd"


func test_a_swing_lands_with_its_hit_event():
	var id = fighter(attacker_kind({"damage": 2.5}))
	var enemy = foe(Vector2(20, 0))
	var hits = listen_to_hits()
	var health_at_events = []
	throng.frame_events_reached.connect(func(_ids, _event): health_at_events.append(throng.get_unit_health(enemy)))
	eq(steps_of_hits(60), [12, 36, 60])
	eq(hits[0], [id, enemy, 2.5])
	eq(health_at_events, [97.5, 95.0, 92.5])


func test_without_the_event_it_lands_half_way():
	var art = make_art()
	art.add_frame(&"attack", art.get_frame_texture(&"attack", 0))
	var controller = make_controller({"attack_profile": ThrongAttack.new(), "attack_range": 10.0}, art)
	controller.get_child(0).frame_events = []
	fighter(pack(controller))
	foe(Vector2(20, 0))
	eq(steps_of_hits(50), [15, 45])


func test_a_long_step_loses_no_swing():
	fighter(attacker_kind())
	var enemy = foe(Vector2(20, 0))
	throng.advance(2.0)
	eq(throng.get_unit_health(enemy), 95.0)


func test_it_idles_through_its_cooldown():
	var id = fighter(attacker_kind({"cooldown": 0.5}))
	foe(Vector2(-20, 0))
	eq(steps_of_hits(130), [12, 66, 120])
	run(15)
	eq([throng.get_unit_state(id), throng.get_unit_flip_h(id)], [&"idle", true])
	eq(throng.get_unit_position(id), Vector2.ZERO)


func test_a_kill_does_not_skip_the_cooldown():
	fighter(attacker_kind({"cooldown": 0.5}))
	foe(Vector2(20, 0), {"health": 1.0})
	foe(Vector2(22, 0))
	eq(steps_of_hits(70), [12, 66])


func test_art_that_does_not_move_attacks_once_per_cooldown():
	var art = make_art(["idle"])
	art.set_animation_speed(&"idle", 0.0)
	var values = {"attack_profile": with(ThrongAttack.new(), {"cooldown": 0.25}), "attack_range": 10.0}
	fighter(pack(make_controller(values, art)))
	foe(Vector2(20, 0))
	eq(steps_of_hits(40), [1, 16, 31])


func test_two_that_strike_together_both_die_in_that_step():
	var ids = throng.spawn_many(attacker_kind(), [Vector2.ZERO, Vector2(20, 0)])
	throng.engage_many(ids, -1)
	run(11)
	var entered = []
	throng.states_entered.connect(func(units, state): entered.append([units, state]))
	run(1)
	eq(entered, [[ids, &"death"]])


func test_a_chaser_lands_its_blows_on_a_walking_player():
	for case in [[4.0, 30.0], [4.0, 60.0], [140.0, 60.0]]:
		throng.clear()
		var player = make_controller({"health": 100.0, "position": Vector2(case[0] + 60, 0)})
		throng.add_child(player)
		var id = throng.spawn(attacker_kind({}, {"attack_range": case[0], "move_speed": 120.0}), Vector2.ZERO)
		throng.chase_many([id], player)
		var begun = 0
		for step in 600:
			var before = throng.get_unit_state(id)
			player.position.x += case[1] * STEP
			run(1)
			begun += int(before != &"attack" and throng.get_unit_state(id) == &"attack")
		check(begun >= 8 and 100.0 - player.health >= begun - 1, "%s: %d swings, %s left" % [case, begun, player.health])
		player.free()


func test_a_swing_is_broken_off_when_its_target_is_long_gone():
	var id = fighter(attacker_kind())
	var enemy = foe(Vector2(20, 0))
	run(5)
	throng.set_unit_position(enemy, Vector2(300, 0))
	run(10)
	eq([throng.get_unit_health(enemy), throng.get_unit_state(id)], [100.0, &"move"])


func test_one_that_engages_others_still_lands_on_the_node_that_it_chases():
	var player = make_controller({"health": 100.0, "team": 3, "position": Vector2(20, 0)})
	throng.add_child(player)
	throng.chase_many([fighter(attacker_kind())], player)
	eq(steps_of_hits(40), [12, 36])


func test_a_unit_that_moved_by_its_velocity_goes_on_after_its_fight():
	var id = fighter(attacker_kind())
	throng.set_unit_velocity(id, Vector2(0, 70))
	foe(Vector2(40, 0), {"health": 1.0})
	run(60)
	eq([throng.get_unit_velocity(id), throng.get_unit_state(id)], [Vector2(0, 70), &"move"])
	foe(throng.get_unit_position(id), {"health": 1.0})
	run(2)
	throng.stop_many([id])
	run(30)
	eq(throng.get_unit_velocity(id), Vector2.ZERO)


func test_a_projectile_leaves_the_muzzle_and_carries_the_effect():
	var arrow = shot_kind({"teams": 0, "damage": 7.0, "max_hits": 1}, {"move_speed": 300.0})
	var attack = {"projectile": arrow, "muzzle": Vector2(10, 0), "effect": make_effect(&"slow"), "cooldown": 9.0}
	fighter(attacker_kind(attack, {"attack_range": 200.0}))
	var enemy = foe(Vector2(-150, 0))
	var friend = spawn(Vector2(-50, 0))
	run(12)
	var shots = throng.filter_units(throng.get_units(), arrow)
	eq(throng.get_unit_position_many(shots), [Vector2(-10, 0)])
	eq([throng.get_unit_velocity(shots[0]), throng.get_unit_hit_teams(shots[0])], [Vector2(-300, 0), FOES])
	eq(throng.get_unit_health(enemy), 100.0)
	run(60)
	eq(throng.get_unit_health_many([enemy, friend]), [93.0, 1.0])
	eq([throng.has_effect_many([enemy], &"slow")[0], throng.has_unit(shots[0])], [1, false])


func test_projectiles_on_the_default_team_harm_neither_their_shooter_nor_each_other():
	throng.separation = 1.0
	var arrow = pack(make_controller({"contact_profile": make_contact({"max_hits": 1})}))
	var archers = throng.spawn_many(
		attacker_kind({"projectile": arrow, "cooldown": 9.0}, {"attack_range": 200.0, "health": 5.0}),
		[Vector2.ZERO, Vector2(150, 0)]
	)
	throng.engage_many(archers, -1)
	run(30)
	eq(throng.get_unit_target_many(archers), [archers[1], archers[0]])
	eq(throng.query_circle(Vector2.ZERO, 999.0, 1).size(), 4)
	run(90)
	eq(throng.get_unit_health_many(archers), [4.0, 4.0])


func test_a_projectile_at_a_plain_node_misses_and_expires():
	var arrow = shot_kind()
	var id = throng.spawn(attacker_kind({"projectile": arrow, "cooldown": 99.0}, {"attack_range": 200.0}), Vector2.ZERO)
	throng.chase_many([id], add_marker(Vector2(0, 100)))
	run(12)
	eq(throng.get_unit_velocity_many(throng.filter_units(throng.get_units(), arrow)), [Vector2(0, 100)])
	throng.advance(11.5)
	eq(throng.get_units(), [id])


func test_projectiles_that_fire_projectiles_stop_at_a_limit_with_one_error():
	var attack = ThrongAttack.new()
	var splitter = pack(make_controller({"attack_profile": attack, "attack_range": 1e6, "lifetime": 1e6}))
	attack.projectile = splitter
	foe(Vector2(500, 0))
	fighter(splitter)
	expect_error("there are 100000 projectiles of one kind")
	for step in 20:
		throng.advance(0.4)
	eq(throng.get_unit_count(), 100_001)
	attack.projectile = null


func test_a_wrong_profile_is_refused_by_name():
	var controller = make_controller()
	expect_error("set_attack_profile: attack_profile is")
	controller.attack_profile = ThrongContact.new()
	eq(controller.attack_profile, null)
	controller.free()
	expect_error("ThrongAttack.cooldown is -1. Give 0 or more")
	eq(throng.spawn(attacker_kind({"cooldown": -1.0}), Vector2.ZERO), 0)
	var shooter = attacker_kind({"projectile": shot_kind({"damage": NAN})})
	expect_error("its attack's projectile cannot be fired", 2)
	eq([throng.spawn(shooter, Vector2.ZERO), throng.spawn(shooter, Vector2.ZERO)], [0, 0])
