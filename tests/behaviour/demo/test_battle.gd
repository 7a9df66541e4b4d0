extends ThrongTest

var battle


func before_each():
	seed(1)
	battle = load("res://demo/battle/battle.tscn").instantiate()
	add_child(battle)


func test_it_plays_itself_for_a_minute():
	var mustered = Vector2i(battle.slimes_left, battle.robots_left)
	check(mustered.x > 2000 and mustered.y > 2000, str(mustered))
	var left = mustered
	for period in 6:
		await frames(600)
		var now = Vector2i(battle.slimes_left, battle.robots_left)
		var over = left.x == 0 or left.y == 0
		check(over or (now.x < left.x and now.y < left.y), "both sides lose soldiers: %s, then %s" % [left, now])
		left = now
	check(left.x < mustered.x / 2.0 and left.y < mustered.y / 2.0, "an even fight: %s" % left)
	check(battle.throng.get_unit_count() < left.x + left.y + 1000, "corpses go")
	battle.muster()
	eq(Vector2i(battle.slimes_left, battle.robots_left), mustered)


func test_archers_shoot():
	var shots = [0]
	var bolt = load("res://art/bolt.tscn")
	var count = func(ids, _targets, _amounts): shots[0] += battle.throng.filter_units(ids, bolt).size()
	battle.throng.units_hit.connect(count)
	battle.throng.clear()
	battle._march(battle.SLIME_ARCHER, [Vector2(-40, 0)], battle.ROBOTS)
	battle._march(battle.ROBOT_ARCHER, [Vector2(40, 0)], battle.SLIMES)
	await frames(90)
	eq(shots[0], 2)


func test_a_fireball_kills_those_under_it():
	var before = battle.robots_left
	var under = battle.throng.query_circle(Vector2(280, 0), 60.0, battle.ROBOTS).size()
	check(under > 20)
	battle.blast(Vector2(280, 0))
	await frames(20)
	eq(battle.robots_left, before - under)
