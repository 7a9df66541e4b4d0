extends "fight_case.gd"


func test_query_best_ranks_by_health_distance_or_data():
	var ids = [
		foe(Vector2(30, 0), {"health": 5.0}), foe(Vector2(10, 0), {"health": 9.0}), foe(Vector2(20, 0), {"health": 5.0})
	]
	foe(Vector2(200, 0))
	foe(Vector2.ZERO, {"health": 0.0})
	spawn(Vector2.ZERO, {"health": 50.0})
	throng.set_unit_data(ids[2], &"threat", 1.0)
	eq(throng.query_best(Vector2.ZERO, 50.0, &"health", FOES), [ids[1]])
	eq(throng.query_best(Vector2.ZERO, 50.0, &"health", FOES, 2, true), [ids[0], ids[2]])
	eq(throng.query_best(Vector2.ZERO, 50.0, &"distance", FOES, 9), [ids[0], ids[2], ids[1]])
	eq(throng.query_best(Vector2.ZERO, 50.0, &"threat", FOES, 2), [ids[2], ids[0]])
	eq(throng.query_best(Vector2.ZERO, 50.0, &"health", FOES, 0), [])
	expect_error("query_best: count is -1")
	eq(throng.query_best(Vector2.ZERO, 50.0, &"health", FOES, -1), [])


func test_query_best_finds_who_is_farthest_along_a_lane():
	var ids = [foe(Vector2.ZERO), foe(Vector2.ZERO, {"move_speed": 200.0})]
	throng.follow_path_many(ids, [Vector2.ZERO, Vector2(500, 0)])
	run(10)
	eq(throng.query_best(Vector2.ZERO, 99.0, &"progress"), [ids[1]])


func test_query_outside_gives_all_that_query_circle_does_not():
	var ids = throng.spawn_many(kind, scatter(300, Rect2(-200, -200, 400, 400)))
	throng.damage_many(ids.slice(0, 10), 1.0)
	var outside = throng.query_outside(Vector2(20, 0), 100.0)
	var both = outside + throng.query_circle(Vector2(20, 0), 100.0)
	both.sort()
	eq(both, ids.slice(10))
	check(outside.size() in range(150, 270))
	eq(throng.query_outside(Vector2.ZERO, 0.0, FOES), [])


func test_density_counts_the_units_in_each_pixel():
	for spot in [Vector2(-10, 0), Vector2(-1, 9), Vector2(19, 19), Vector2(20, 0), Vector2(-11, 0)]:
		foe(spot)
	throng.spawn_many(kind, scatter(300, Rect2(0, 0, 9, 9)))
	var image = throng.get_density(Rect2(-10, 0, 30, 20), Vector2i(3, 2))
	eq([image.get_format(), image.get_size()], [Image.FORMAT_L8, Vector2i(3, 2)])
	eq(image.get_data(), [2, 255, 0, 0, 0, 1])
	eq(throng.get_density(Rect2(-10, 0, 30, 20), Vector2i(1, 1), FOES).get_data(), [3])
	expect_error("get_density: size is (0, 2)")
	eq(throng.get_density(Rect2(0, 0, 1, 1), Vector2i(0, 2)), null)
