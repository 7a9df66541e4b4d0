extends "crowd_case.gd"


func test_damage_gives_those_it_killed_once_each():
	var weak = spawn(Vector2.ZERO)
	var tough = spawn(Vector2.ZERO, {"health": 10.0})
	eq(throng.damage_many([weak, tough, weak, 0], 4.0), [weak])
	eq(throng.get_unit_health(tough), 6.0)
	eq(throng.damage_many([weak, tough, tough], PackedFloat32Array([1, 3, 3])), [tough])
	run(1)
	eq(throng.get_unit_state(tough), &"death")


func test_repeated_ids_add_up_in_any_order():
	var id = spawn(Vector2.ZERO, {"health": 5.0})
	eq(throng.damage_many([id, id], PackedFloat32Array([7, -4])), [])
	eq(throng.get_unit_health(id), 2.0)
	eq(throng.damage_many([id, id, id], PackedFloat32Array([7, -9, 6])), [id])
	eq(throng.get_unit_health(id), -2.0)


func test_negative_damage_heals_only_the_living():
	var ids = [spawn(Vector2.ZERO), spawn(Vector2.ZERO, {"health": 0.0})]
	eq(throng.damage_many(ids, -5), [])
	eq(throng.get_unit_health_many(ids), [6.0, 0.0])
	eq(throng.damage_many(ids, INF), [ids[0]])


func test_damage_reaches_a_node_and_a_push_does_not_move_it():
	var node = make_controller({"health": 3.0})
	throng.add_child(node)
	eq(throng.damage_many([node.get_unit()], 1.0), [])
	eq(node.health, 2.0)
	throng.push_many([node.get_unit()], Vector2(5, 0), 50.0)
	eq([node.position, throng.query_nearest(Vector2.ZERO, 0.0)], [Vector2.ZERO, node.get_unit()])
	eq(throng.damage_many([node.get_unit()], 2.0), [node.get_unit()])


func test_a_push_works_at_once_in_any_state():
	var ids = [spawn(Vector2(3, 4)), spawn(Vector2(-1, 0), {"health": 0.0}), spawn(Vector2(0, 9), {"mass": 0.0})]
	throng.hold(ids[0], &"attack")
	run(2)
	throng.push_many(ids, Vector2.ZERO, 10.0)
	near(throng.get_unit_position_many(ids), [Vector2(9, 12), Vector2(-11, 0), Vector2(0, 19)])
	throng.push_many(ids, Vector2.ZERO, -5.0)
	near(throng.get_unit_position(ids[0]), Vector2(6, 8))


func test_a_unit_on_the_very_spot_is_pushed_and_one_of_infinite_mass_is_not():
	var ids = [spawn(Vector2.ZERO), spawn(Vector2.ONE, {"mass": INF})]
	throng.push_many(ids, Vector2.ZERO, 10.0)
	near(throng.get_unit_position(ids[0]).length(), 10.0)
	eq(throng.get_unit_position(ids[1]), Vector2.ONE)


func test_a_lifetime_runs_out_and_the_unit_can_be_read_in_that_steps_handlers():
	var id = throng.spawn(pack(make_controller({"lifetime": 0.4})), Vector2(7, 7))
	var stays = spawn(Vector2.ZERO)
	var seen = []
	throng.animations_looped.connect(func(ids, _clip): seen.append(throng.get_unit_position(ids[0])))
	throng.advance(0.25)
	near(throng.get_unit_lifetime(id), 0.15)
	throng.advance(0.25)
	eq(seen, [Vector2(7, 7)])
	eq(throng.get_units(), [stays])


func test_a_corpse_despawns_its_time_after_the_end_of_death():
	var fades = throng.spawn(pack(make_controller({"corpse_time": 1.0})), Vector2.ZERO)
	var goes = throng.spawn(pack(make_controller({"corpse_time": 0.0})), Vector2.ZERO)
	var stays = spawn(Vector2.ZERO)
	throng.damage_many([fades, goes, stays], 1.0)
	throng.advance(0.39)
	eq(throng.get_unit_count(), 3)
	throng.advance(1.0)
	eq(throng.get_units(), [fades, stays])
	throng.advance(0.02)
	eq(throng.get_units(), [stays])


func test_a_revived_corpse_stays():
	var id = throng.spawn(pack(make_controller({"corpse_time": 1.0})), Vector2.ZERO)
	throng.damage_many([id], 1.0)
	throng.advance(1.0)
	throng.set_unit_health(id, 1.0)
	throng.advance(5.0)
	eq(throng.get_unit_state(id), &"idle")


func test_wrong_arguments_change_nothing_and_stale_ids_are_passed_over():
	var ids = [spawn(Vector2.ONE), spawn(Vector2.ONE)]
	expect_error("Throng2D.damage_many: there are 2 ids but 1 amounts")
	eq(throng.damage_many(ids, PackedFloat32Array([5])), [])
	expect_error("Throng2D.damage_many: amounts[1] is NaN")
	eq(throng.damage_many(ids, PackedFloat32Array([5, NAN])), [])
	expect_error("Throng2D.push_many: distance is inf")
	throng.push_many(ids, Vector2.ZERO, INF)
	eq([throng.get_unit_health(ids[0]), throng.get_unit_position(ids[0])], [1.0, Vector2.ONE])
	throng.despawn(ids[0])
	throng.push_many(ids, Vector2.ZERO, 1.0)
	eq(throng.damage_many(ids + [-5], 1.0), [ids[1]])
