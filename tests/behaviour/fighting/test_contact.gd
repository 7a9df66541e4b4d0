extends "fight_case.gd"


func test_no_speed_skips_a_victim_and_they_come_in_the_order_met():
	var foes = [foe(Vector2(900, 5)), foe(Vector2(100, -5)), foe(Vector2(500, 0)), foe(Vector2(300, 10.1))]
	var hits = listen_to_hits()
	var shot = fire(shot_kind({"damage": 3.0}), Vector2.ZERO, Vector2(1e6, 0))
	run(2)
	eq(hits, [[shot, foes[1], 3.0], [shot, foes[2], 3.0], [shot, foes[0], 3.0]])


func test_a_fast_victim_does_not_skip_a_still_spike():
	throng.spawn(shot_kind(), Vector2.ZERO)
	var runner = foe(Vector2(-500, 0), {"velocity": Vector2(60_000, 0)})
	run(1)
	eq(throng.get_unit_health(runner), 99.0)


func test_it_dies_where_it_makes_its_last_hit_and_that_step_reports_it():
	var foes = [foe(Vector2(100, 0), {"health": 1.0}), foe(Vector2(200, 0)), foe(Vector2(300, 0))]
	var entered = []
	throng.states_entered.connect(func(ids, state): entered.append([Array(ids), state]))
	var shot = fire(shot_kind({"max_hits": 2}), Vector2.ZERO, Vector2(60_000, 0))
	run(1)
	eq(throng.get_unit_health_many(foes), [0.0, 99.0, 100.0])
	near(throng.get_unit_position(shot), Vector2(190, 0), 0.01)
	check([[foes[0], shot], &"death"] in entered, str(entered))


func test_the_interval_spaces_the_hits_on_one_unit():
	foe(Vector2(5, 0))
	for case in [[INF, [1]], [0.25, [1, 16, 31]], [0.0, range(1, 41)]]:
		var aura = throng.spawn(shot_kind({"interval": case[0]}), Vector2.ZERO)
		eq(steps_of_hits(40), case[1])
		throng.despawn(aura)


func test_a_step_of_no_time_hits_no_one():
	var enemy = foe(Vector2.ZERO)
	throng.spawn(shot_kind({"interval": 0.0}), Vector2.ZERO)
	throng.advance(0.0)
	eq(throng.get_unit_health(enemy), 100.0)


func test_each_unit_can_have_its_own_teams_and_damage():
	var victims = [foe(Vector2.ZERO), foe(Vector2.ZERO, {"team": 31}), foe(Vector2.ZERO, {"radius": 0.0})]
	var shots = throng.spawn_many(shot_kind({"damage": 2.0}), [Vector2.ZERO, Vector2.ZERO])
	throng.set_unit_hit_teams(shots[1], 1 << 31)
	throng.set_unit_contact_damage(shots[1], 9.0)
	eq(throng.get_unit_hit_teams_many(shots), [FOES, 1 << 31])
	eq(throng.get_unit_contact_damage_many(shots), [2.0, 9.0])
	run(1)
	eq(throng.get_unit_health_many(victims), [98.0, 91.0, 100.0])


func test_a_pick_up_heals_a_node_up_to_its_cap_and_expires():
	var player = make_controller({"team": 1, "health": 8.0, "health_cap": 10.0})
	throng.add_child(player)
	var heart = throng.spawn(shot_kind({"damage": -5.0, "max_hits": 1}, {"corpse_time": 0.0}), Vector2(50, 0))
	var expired = []
	throng.units_expired.connect(func(ids): expired.append([ids, throng.get_unit_position_many(ids)]))
	run(1)
	player.position.x = 45.0
	run(30)
	eq(player.health, 10.0)
	eq(expired, [[PackedInt64Array([heart]), PackedVector2Array([Vector2(50, 0)])]])


func test_a_node_that_is_killed_reports_it_in_that_step():
	var player = make_controller({"team": 1})
	throng.add_child(player)
	var heard = []
	player.state_changed.connect(func(_from, to): heard.append(to))
	throng.spawn(shot_kind(), Vector2.ZERO)
	run(1)
	eq(heard, [&"death"])


func test_a_node_has_an_aura_that_follows_its_profile():
	var contact = make_contact({"interval": 0.0})
	throng.add_child(make_controller({"contact_profile": contact, "radius": 40.0}))
	var foes = [foe(Vector2(45, 0)), foe(Vector2(49, 0))]
	run(1)
	contact.damage = 10.0
	run(1)
	eq(throng.get_unit_health_many(foes), [89.0, 100.0])


func test_it_turns_at_its_rate_to_the_nearest_that_it_could_hit():
	var missile = shot_kind({"turn_rate": 6.0, "max_hits": 3})
	var shot = fire(missile, Vector2.ZERO, Vector2(200, 0))
	run(5)
	eq(throng.get_unit_velocity(shot), Vector2(200, 0))
	var foes = [foe(Vector2(0, 150)), foe(Vector2(-300, -300))]
	run(1)
	near(throng.get_unit_velocity(shot), Vector2(200, 0).rotated(0.1), 0.001)
	run(400)
	eq(throng.get_unit_health_many(foes), [99.0, 99.0])
	var last = throng.get_unit_velocity(shot)
	run(5)
	eq(throng.get_unit_velocity(shot), last)
	near(last.length(), 200.0, 0.01)


func test_it_points_along_its_velocity_and_is_not_mirrored():
	var shot = fire(shot_kind({"rotate_to_velocity": true}), Vector2.ZERO, Vector2(0, 50))
	near(throng.get_unit_rotation(shot), PI / 2)
	throng.set_unit_velocity(shot, Vector2(-50, 50))
	run(1)
	near(throng.get_unit_rotation(shot), PI * 0.75)
	eq(throng.get_unit_flip_h(shot), false)


func test_a_victim_is_knocked_away():
	var enemy = foe(Vector2(50, 0))
	fire(shot_kind({"knockback": 300.0, "max_hits": 1}), Vector2.ZERO, Vector2(6000, 0))
	run(40)
	var spot = throng.get_unit_position(enemy)
	check(spot.x > 60.0 and spot.x < 130.0 and spot.y == 0.0, str(spot))


func test_it_slides_dies_or_bounces_at_a_wall_and_hits_no_one_behind_it():
	for pathfinding in [false, true]:
		throng.clear()
		throng.pathfinding_enabled = pathfinding
		throng.set_obstacles([1], 1, Vector2(20, 2000), Vector2(100, -1000))
		var hidden = foe(Vector2(135, 0), {"radius": 14.0})
		var ways = [ThrongContact.WALL_SLIDE, ThrongContact.WALL_DIE, ThrongContact.WALL_BOUNCE]
		var shots = ways.map(func(way): return fire(shot_kind({"on_wall": way}), Vector2.ZERO, Vector2(900, 90)))
		run(20)
		var spots = throng.get_unit_position_many(shots)
		eq(throng.get_unit_health_many(shots + [hidden]), [1.0, 0.0, 1.0, 100.0])
		near(spots[0], Vector2(99, 30), 1.5)
		near(spots[1], Vector2(99, 10), 1.5)
		check(spots[2].x < -80.0, str(spots[2]))
		near(throng.get_unit_velocity(shots[2]), Vector2(-900, 90), 0.01)


func test_fire_many_wants_a_velocity_for_each_position():
	var ids = throng.fire_many(kind, [Vector2.ZERO, Vector2.ONE], [Vector2.UP, Vector2.LEFT])
	eq(throng.get_unit_velocity_many(ids), [Vector2.UP, Vector2.LEFT])
	expect_error("fire_many: there are 1 positions but 2 velocities")
	eq(throng.fire_many(kind, [Vector2.ZERO], [Vector2.UP, Vector2.LEFT]), [])
	eq(throng.get_unit_count(), 2)
