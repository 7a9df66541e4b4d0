extends ThrongTest

const Towers := preload("res://demo/towers/towers.gd")

var game
var throng: Throng2D


func before_each():
	seed(1)
	game = load("res://demo/towers/towers.tscn").instantiate()
	add_child(game)
	throng = game.throng


func creeps():
	return throng.query_circle(Vector2.ZERO, 1000.0, Towers.CREEPS)


func test_it_plays_itself_with_no_creep_stuck_or_in_a_wall():
	var in_walls = 0
	for second in 25:
		await frames(60)
		for spot in throng.get_unit_position_many(creeps()):
			in_walls += int(game.is_built_on(game.walls.local_to_map(spot)))
	check(game.walls.get_used_cells().size() > 150, "it has built its maze")
	check(creeps().size() > 20)
	game.get_node("%Waves").stop()
	await frames(50 * 60)
	eq([creeps().size(), in_walls], [0, 0])
	check(game.escaped > 0 and game.escaped < game.sent - 10, "the towers shot some: %d of %d" % [game.escaped, game.sent])


func test_the_player_walls_the_way_while_they_walk_but_cannot_close_it():
	game.autopilot = false
	await frames(3 * 60)
	game.get_node("%Waves").stop()
	var built = range(-7, 7).map(func(y): return game.build_wall(Vector2i(2, y)))
	eq([built.count(true), built.back()], [13, false])
	var lowest = -INF
	for look in 90:
		await frames(15)
		for spot in throng.get_unit_position_many(creeps()):
			lowest = maxf(lowest, spot.y)
	check(lowest > 96.0, "they took the gap at the bottom")
	eq(game.escaped, game.sent)


func test_a_click_builds_and_a_right_click_demolishes():
	await frames(1)
	var click = InputEventMouseButton.new()
	click.position = game.walls.get_global_transform_with_canvas() * Vector2(40, 40)
	click.pressed = true
	for mask in [MOUSE_BUTTON_MASK_LEFT, MOUSE_BUTTON_MASK_LEFT, MOUSE_BUTTON_MASK_RIGHT]:
		click.button_mask = mask
		game._unhandled_input(click)
		eq(game.is_built_on(Vector2i(2, 2)), mask == MOUSE_BUTTON_MASK_LEFT)
	eq([throng.get_unit_count(), game.autopilot], [0, false])
