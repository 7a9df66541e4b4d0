extends "crowd_case.gd"


func test_a_unit_walks_to_its_point_stops_and_reports_once():
	var arrived = arrivals()
	var id = spawn(Vector2.ZERO, {"move_speed": 50.0})
	throng.move_to_many([id], Vector2(-30, 40))
	throng.advance(0.5)
	near(throng.get_unit_velocity(id), Vector2(-30, 40))
	near(throng.get_unit_position(id), Vector2(-15, 20))
	eq([throng.get_unit_state(id), throng.get_unit_flip_h(id), arrived], [&"move", true, []])
	throng.advance(10.0)
	eq([throng.get_unit_position(id), throng.get_unit_velocity(id)], [Vector2(-30, 40), Vector2.ZERO])
	eq(throng.get_unit_state(id), &"idle")
	run(5)
	eq(arrived, [id])


func test_each_unit_may_have_a_point_of_its_own():
	var arrived = arrivals()
	var ids = [spawn(Vector2.ZERO), spawn(Vector2(5, 5))]
	throng.move_to_many(ids, PackedVector2Array([Vector2(20, 0), Vector2(5, 5)]))
	run(30)
	eq(throng.get_unit_position_many(ids), [Vector2(20, 0), Vector2(5, 5)])
	eq(arrived, [ids[1], ids[0]])


func test_a_new_order_replaces_the_last_and_stop_ends_it():
	var arrived = arrivals()
	var id = spawn(Vector2.ZERO)
	throng.move_to_many([id], Vector2(1, 0))
	throng.chase_many([id], add_marker(Vector2(0, 500)))
	throng.advance(1.0)
	near(throng.get_unit_position(id), Vector2(0, 100))
	throng.stop_many([id])
	eq(throng.get_unit_velocity(id), Vector2.ZERO)
	throng.advance(1.0)
	near(throng.get_unit_position(id), Vector2(0, 100))
	eq(arrived, [])


func test_a_chase_follows_its_target_in_the_throngs_space_and_does_not_overshoot():
	throng.transform = Transform2D(PI / 2, Vector2(2, 2), 0.0, Vector2(100, 0))
	var id = spawn(Vector2.ZERO)
	var marker = add_marker(Vector2(100, 400))
	throng.chase_many([id], marker)
	throng.advance(1.0)
	near(throng.get_unit_position(id), Vector2(100, 0), 0.01)
	marker.position = Vector2(0, 200)
	run(60)
	near(throng.get_unit_position(id), Vector2(100, 50), 0.01)
	eq(throng.get_unit_state(id), &"idle")


func test_chasers_wait_for_a_pooled_target_and_stop_for_a_freed_one():
	var id = spawn(Vector2.ZERO)
	var marker = add_marker(Vector2(900, 0))
	throng.chase_many([id], marker)
	remove_child(marker)
	run(3)
	eq(throng.get_unit_position(id), Vector2.ZERO)
	add_child(marker)
	run(1)
	near(throng.get_unit_velocity(id), Vector2(100, 0))
	marker.free()
	run(1)
	eq([throng.get_unit_velocity(id), throng.get_unit_state(id)], [Vector2.ZERO, &"idle"])
	throng.set_unit_velocity(id, Vector2.UP)
	run(1)
	eq(throng.get_unit_velocity(id), Vector2.UP, "the order is over")


func test_an_order_waits_while_the_state_cannot_move_or_the_unit_is_dead():
	var arrived = arrivals()
	var ids = [spawn(Vector2.ZERO), spawn(Vector2.ZERO, {"health": 0.0})]
	throng.hold(ids[0], &"attack")
	run(1)
	throng.move_to_many(ids, Vector2(1, 0))
	run(10)
	eq([throng.get_unit_position_many(ids), arrived], [[Vector2.ZERO, Vector2.ZERO], []])
	throng.hold(ids[0], &"attack", false)
	throng.set_unit_health(ids[1], 1.0)
	run(2)
	eq(arrived, ids)


func test_in_range_a_chaser_stands_faces_its_target_and_attacks():
	var id = spawn(Vector2(100, 0), {"attack_range": 12.0})
	var marker = add_marker(Vector2.ZERO)
	throng.chase_many([id], marker)
	run(90)
	near(throng.get_unit_position(id).x, 19.1, 0.91)
	eq([throng.get_unit_state(id), throng.get_unit_flip_h(id)], [&"attack", true])
	eq(throng.get_unit_target_many([id]), [0])
	marker.position.x = 30
	run(1)
	eq([throng.get_unit_state(id), throng.get_unit_flip_h(id)], [&"attack", false])
	marker.position.x = 300
	run(1)
	eq(throng.get_unit_state(id), &"move")


func test_a_chased_body_with_a_batched_controller_is_a_target_of_that_radius():
	var body = Node2D.new()
	var node = make_controller({"radius": 30.0})
	body.add_child(node)
	throng.add_child(body)
	var ids = [spawn(Vector2(100, 0), {"attack_range": 2.0}), spawn(Vector2(-100, 0), {"attack_range": 2.0})]
	throng.chase_many([ids[0]], body)
	throng.chase_many([ids[1]], node)
	run(90)
	near(throng.get_unit_position_many(ids), [Vector2(39.1, 0), Vector2(-39.1, 0)], 0.91)
	eq(throng.get_unit_target_many(ids), [node.get_unit(), node.get_unit()])


func test_orders_leave_a_node_alone():
	var node = make_controller({"velocity": Vector2.LEFT})
	throng.add_child(node)
	throng.stop_many([node.get_unit()])
	throng.move_to_many([node.get_unit()], Vector2(50, 0))
	run(10)
	eq([node.position, node.velocity], [Vector2.ZERO, Vector2.LEFT])


func test_wrong_arguments_keep_the_last_order():
	var id = spawn(Vector2.ZERO)
	throng.move_to_many([id], Vector2(500, 0))
	var freed = Node2D.new()
	freed.free()
	expect_error("Throng2D.chase_many: target is a freed object")
	throng.chase_many([id], freed)
	expect_error("Throng2D.chase_many: target is null")
	throng.chase_many([id], null)
	expect_error("Throng2D.chase_many: target is a Node.")
	throng.chase_many([id], self)
	expect_error("Throng2D.move_to_many: there are 1 ids but 0 points")
	throng.move_to_many([id], PackedVector2Array())
	expect_error("Throng2D.move_to_many: points is (NaN")
	throng.move_to_many([id], Vector2(NAN, 0))
	expect_error("Throng2D.engage_many: max_distance is -1")
	throng.engage_many([id], 1, -1.0)
	expect_error("Throng2D.get_unit_target_many: 2 ids, such as 77")
	eq(throng.get_unit_target_many([77, id, 0, 78]), [0, 0, 0, 0])
	throng.advance(1.0)
	near(throng.get_unit_position(id), Vector2(100, 0))
