extends "crowd_case.gd"


## A wall from x = 100 to 110, and from y = -500 to 500.
func add_wall():
	var solid = PackedByteArray()
	for row in 100:
		solid.append_array([0, 1, 0])
	throng.set_obstacles(solid, 3, Vector2(10, 10), Vector2(90, -500))


func test_units_overlap_until_separation_is_set():
	var ids = [spawn(Vector2(-2, 0)), spawn(Vector2(2, 0))]
	run(5)
	eq(throng.get_unit_position(ids[1]), Vector2(2, 0))
	throng.separation = 0.1
	run(1)
	near(throng.get_unit_position(ids[1]).x, 2.6)
	throng.separation = 1.0
	run(1)
	near(throng.get_unit_position_many(ids), [Vector2(-8, 0), Vector2(8, 0)])
	eq(throng.get_unit_state(ids[0]), &"idle", "separation is no walk")


func test_the_lighter_unit_gives_way():
	throng.separation = 1.0
	var ids = [spawn(Vector2.ZERO, {"mass": 3.0}), spawn(Vector2(8, 0))]
	var rock = spawn(Vector2(0, 100), {"mass": INF})
	var pebble = spawn(Vector2(8, 100))
	run(30)
	near(throng.get_unit_position_many(ids), [Vector2(-2, 0), Vector2(14, 0)], 0.4)
	eq(throng.get_unit_position(rock), Vector2(0, 100))
	near(throng.get_unit_position(pebble), Vector2(16, 100), 0.02)


func test_the_dead_the_massless_and_those_of_no_radius_do_not_separate():
	throng.separation = 1.0
	var spots = [Vector2.ZERO, Vector2.LEFT, Vector2.UP, Vector2.RIGHT]
	var ids = throng.spawn_many(kind, spots)
	throng.set_unit_health(ids[1], 0.0)
	throng.set_unit_mass(ids[2], 0.0)
	throng.set_unit_radius(ids[3], 0.0)
	run(10)
	eq(throng.get_unit_position_many(ids), spots)


func test_a_node_displaces_others_and_is_never_moved():
	throng.separation = 1.0
	var node = make_controller({"radius": 20.0})
	throng.add_child(node)
	var id = spawn(Vector2(5, 0))
	run(30)
	near(throng.get_unit_position(id), Vector2(28, 0), 0.02)
	eq([node.position, throng.get_unit_position(node.get_unit())], [Vector2.ZERO, Vector2.ZERO])


func test_a_group_sent_to_one_point_arrives():
	throng.separation = 1.0
	var arrived = arrivals()
	var ids = throng.spawn_many(kind, scatter(200, Rect2(-600, -150, 300, 300)))
	throng.move_to_many(ids, Vector2.ZERO)
	run(900)
	arrived.sort()
	eq(arrived, ids)
	eq(throng.query_circle(Vector2.ZERO, 200.0), ids)


func test_units_slide_along_a_wall():
	add_wall()
	var ids = [spawn(Vector2.ZERO, {"velocity": Vector2(100, 50)}), spawn(Vector2(300, 0))]
	throng.move_to_many([ids[1]], Vector2(0, 0))
	run(240)
	near(throng.get_unit_position_many(ids), [Vector2(100, 200), Vector2(110, 0)], 0.05)


func test_no_long_step_push_or_separation_carries_a_unit_through():
	add_wall()
	throng.separation = 1.0
	var ids = throng.spawn_many(kind, scatter(150, Rect2(80, -20, 19, 40)))
	throng.set_unit_velocity_many(ids.slice(0, 50), Vector2(1e6, 0))
	run(30)
	throng.push_many(ids, Vector2(-1e7, 0), 5000.0)
	throng.advance(100.0)
	eq(Array(throng.get_unit_position_many(ids)).filter(func(at): return at.x >= 100.0), [])


func test_fliers_jumps_and_no_grid_pass():
	add_wall()
	var flier = throng.spawn(pack(make_controller({"blocked_by_obstacles": false})), Vector2.ZERO)
	var walker = spawn(Vector2.ZERO)
	throng.push_many([flier], Vector2.LEFT, 200.0)
	throng.set_unit_position(walker, Vector2(105, 0))
	eq(throng.get_unit_position_many([flier, walker]), [Vector2(200, 0), Vector2(105, 0)])
	throng.set_unit_velocity_many([flier, walker], Vector2(-100, 0))
	throng.advance(1.5)
	eq(throng.get_unit_position_many([flier, walker]), [Vector2(50, 0), Vector2(-45, 0)], "one walks out of a wall")
	throng.set_obstacles([], 0, Vector2.ZERO)
	throng.push_many([walker], Vector2(-99, 0), 200.0)
	eq(throng.get_unit_position(walker), Vector2(155, 0))


func test_wrong_arguments_keep_the_walls_and_the_separation():
	add_wall()
	throng.separation = 0.5
	expect_error("Throng2D.set_obstacles: 3 cells do not make whole rows of width 2")
	throng.set_obstacles([0, 0, 0], 2, Vector2.ONE)
	expect_error("Throng2D.set_obstacles: 1 cells do not make whole rows of width 0")
	throng.set_obstacles([0], 0, Vector2.ONE)
	expect_error("Throng2D.set_obstacles: cell_size is")
	throng.set_obstacles([0], 1, Vector2(1, 0))
	expect_error("Throng2D.set_obstacles: origin is")
	throng.set_obstacles([0], 1, Vector2.ONE, Vector2.INF)
	expect_error("Throng2D.set_separation: separation is NaN")
	throng.separation = NAN
	var id = spawn(Vector2.ZERO)
	throng.push_many([id], Vector2.LEFT, 200.0)
	near([throng.get_unit_position(id).x, throng.separation], [100.0, 0.5], 0.05)
