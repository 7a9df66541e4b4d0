extends "crowd_case.gd"


func test_units_are_circles_and_touching_counts():
	var id = spawn(Vector2(30, 40), {"radius": 10.0})
	eq(throng.query_circle(Vector2.ZERO, 40.0), [id])
	eq(throng.query_circle(Vector2.ZERO, 39.99), [])
	eq(throng.query_circle(Vector2(31, 41), 0.0), [id])
	eq(throng.query_circle(Vector2(-1e9, 0), INF), [id])
	eq(throng.query_rect(Rect2(0, 0, 24, 32)), [id], "by its corner")
	eq(throng.query_rect(Rect2(0, 0, 23, 32)), [], "a corner is no box")
	eq(throng.query_rect(Rect2(24, 32, -24, -32)), [id], "a negative size")
	eq(throng.query_segment(Vector2(0, 30), Vector2(100, 30)), [id])
	eq(throng.query_segment(Vector2(0, 25), Vector2(100, 25), 4.9), [])
	eq(throng.query_segment(Vector2(0, 25), Vector2(100, 25), 5.0), [id])
	eq(throng.query_segment(Vector2(30, 50), Vector2(30, 50)), [id], "of no length")


func test_a_segment_gives_the_nearest_centre_first():
	var far = spawn(Vector2(90, 0), {"radius": 80.0})
	var close = spawn(Vector2(20, 3))
	var middle = spawn(Vector2(50, -3))
	eq(throng.query_segment(Vector2.ZERO, Vector2(100, 0)), [close, middle, far])
	eq(throng.query_segment(Vector2(100, 0), Vector2.ZERO), [far, middle, close])


func test_nearest_goes_by_centre():
	spawn(Vector2(60, 0), {"radius": 55.0})
	var small = spawn(Vector2(-50, 0), {"radius": 1.0})
	eq(throng.query_nearest(Vector2.ZERO, INF), small)
	eq(throng.query_nearest(Vector2.ZERO, 50.0), small)
	eq(throng.query_nearest(Vector2.ZERO, 49.9), 0)


func test_teams_are_a_mask():
	var ids = [0, 3, 31].map(func(team): return spawn(Vector2(team, 0), {"team": team}))
	eq(throng.query_circle(Vector2.ZERO, 99.0), ids)
	eq(throng.query_circle(Vector2.ZERO, 99.0, 1 << 31 | 1), [ids[0], ids[2]])
	eq(throng.query_rect(Rect2(0, 0, 99, 1), ~1), ids.slice(1))
	eq(throng.query_segment(Vector2.ZERO, Vector2(99, 0), 0.0, 1 << 3), [ids[1]])
	eq(throng.query_nearest(Vector2.ZERO, INF, 1 << 31), ids[2])
	eq(throng.query_circle(Vector2.ZERO, 99.0, 0), [])


func test_the_dead_and_those_of_no_radius_are_not_found_but_the_hidden_are():
	var dead = spawn(Vector2.ZERO, {"health": 0.0})
	spawn(Vector2.ZERO, {"radius": 0.0})
	var hidden = spawn(Vector2(5, 0), {"visible": false})
	eq(throng.query_circle(Vector2.ZERO, 99.0), [hidden])
	eq(throng.query_nearest(Vector2.ZERO, INF), hidden)
	throng.set_unit_health(dead, 1.0)
	eq(throng.query_circle(Vector2.ZERO, 99.0), [dead, hidden])


func test_many_queries_between_changes_match_a_scan():
	var area = Rect2(-200, -200, 400, 400)
	var ids = throng.spawn_many(kind, scatter(200, area))
	var spots = scatter(120, area, 2)
	for turn in spots.size():
		var spot = spots[turn]
		match turn % 5:
			0:
				ids.append(spawn(spot, {"radius": 1.0 + turn % 40}))
			1:
				throng.set_unit_position(ids[turn], spot)
			2:
				throng.damage_many(throng.query_circle(spot, 5.0), 1.0)
			3:
				throng.despawn(ids[turn])
			4:
				throng.push_many(throng.query_circle(spot, 30.0), spot, 25.0)
		var want = Array(throng.get_units()).filter(
			func(id):
				var gap = throng.get_unit_position(id).distance_to(spot) - throng.get_unit_radius(id)
				return gap <= 40.0 and throng.get_unit_health(id) > 0.0
		)
		want.sort()
		eq(throng.query_circle(spot, 40.0), want)


func test_a_node_is_found_where_it_is_now_in_the_throngs_space():
	throng.position = Vector2(1000, 0)
	var node = make_controller({"team": 2})
	throng.add_child(node)
	eq(throng.query_circle(Vector2.ZERO, 1.0, 1 << 2), [node.get_unit()])
	node.position = Vector2(200, 0)
	eq(throng.query_circle(Vector2.ZERO, 1.0), [])
	eq(throng.query_nearest(Vector2(200, 0), 0.0), node.get_unit())
	node.free()
	eq(throng.query_nearest(Vector2.ZERO, INF), 0)


func test_a_handler_sees_the_finished_step():
	var id = spawn(Vector2.ZERO, {"velocity": Vector2(1000, 0)})
	var found = []
	for warm_up in 50:
		throng.query_circle(Vector2.ZERO, 1.0)
	throng.states_entered.connect(func(_ids, _state): found.append(throng.query_nearest(Vector2(1000, 0), 1.0)))
	throng.advance(1.0)
	eq(found, [id])


func test_wrong_arguments_give_one_error_that_names_the_call():
	spawn(Vector2.ZERO)
	expect_error("Throng2D.query_circle: center is (NaN")
	eq(throng.query_circle(Vector2(NAN, 0), 9.0), [])
	expect_error("Throng2D.query_circle: radius is -1")
	eq(throng.query_circle(Vector2.ZERO, -1.0), [])
	expect_error("Throng2D.query_rect: rect.size is")
	eq(throng.query_rect(Rect2(0, 0, NAN, 1)), [])
	expect_error("Throng2D.query_segment: to is (inf")
	eq(throng.query_segment(Vector2.ZERO, Vector2.INF), [])
	expect_error("Throng2D.query_nearest: max_distance is NaN")
	eq(throng.query_nearest(Vector2.ZERO, NAN), 0)
