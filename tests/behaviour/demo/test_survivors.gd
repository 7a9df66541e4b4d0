extends ThrongTest

const Survivors := preload("res://demo/survivors/survivors.gd")
const Teams := preload("res://demo/survivors/teams.gd")

var game
var throng: Throng2D


func before_each():
	seed(1)
	_open()


func after_each():
	DirAccess.remove_absolute(Survivors.SAVE_PATH)


func test_it_plays_itself_for_a_minute():
	var entered = {}
	throng.states_entered.connect(func(_ids, state): entered[state] = true)
	var farthest = 0.0
	var weakest = INF
	for second in 60:
		await frames(60)
		farthest = maxf(farthest, game.player.position.length())
		weakest = minf(weakest, game.player.health)
	check(game.wave >= 6, "she reached wave %d" % game.wave)
	check(weakest < 100.0, "she was bitten")
	check(game.kills > 500, "kills: %d" % game.kills)
	check(game.gems > 200 and game.gems <= game.kills, "gems: %d" % game.gems)
	check(farthest > 50.0, "she moved")
	check(game.get_node("%Blades").get_child_count() > 2, "her weapons grew")
	check(entered.has_all([&"move", &"attack", &"death"]), str(entered))


func test_every_enemy_finds_its_way_through_the_ruins():
	game.player.autopilot = false
	game.player.position = Vector2(144, 144)
	game.stress = true
	game.set_process(false)
	for weapon in ["%Wand", "%Blades"]:
		game.get_node(weapon).free()
	var spots = PackedVector2Array()
	for index in 120:
		spots.append(Vector2(randf_range(-500, 700), randf_range(-500, 700)))
	var ids = throng.spawn_many(Survivors.SLIME, spots)
	throng.set_unit_move_speed_many(ids, 80.0)
	throng.chase_many(ids, game.player)
	await frames(30 * 60)
	var ruins = game.get_node("%Ruins")
	for spot in throng.get_unit_position_many(ids):
		check(spot.distance_to(game.player.position) < 170.0, "one is stuck at %s" % spot)
		eq(ruins.get_cell_source_id(ruins.local_to_map(spot)), -1)


func test_gunners_shoot_from_afar_and_the_blades_chill():
	game.player.autopilot = false
	game.set_process(false)
	game.get_node("%Wand").free()
	var gunner = throng.spawn(Survivors.GUNNER, Vector2(0, 70))
	var king = throng.spawn(Survivors.KING, Vector2(32, 0))
	throng.chase_many([gunner], game.player)
	await frames(90)
	eq([game.player.health, throng.get_unit_position(gunner)], [99.0, Vector2(0, 70)])
	eq(throng.get_unit_speed_factor(king), 0.5)


func test_each_weapon_kills_by_itself():
	for idle in ["%Wand", "%Blades"]:
		game.free()
		_open()
		game.get_node(idle).process_mode = PROCESS_MODE_DISABLED
		game.player.autopilot = false
		await frames(12 * 60)
		check(game.kills > 5, "%d kills without %s" % [game.kills, idle])


func test_a_saved_game_continues_in_a_new_scene():
	await frames(10 * 60)
	game.save_game()
	var saved = _describe()
	var kills = game.kills
	check(kills > 0 and game.gems > 0)
	game.free()
	_open()
	await frames(2)
	game.continue_game()
	eq(_describe(), saved)
	await frames(3 * 60)
	check(game.kills > kills, "play goes on")
	var nearest = throng.query_nearest(game.player.position, INF, Teams.ENEMIES)
	eq(throng.get_unit_target_many([nearest]), [game.player.get_unit()], "they chase the new player")


func test_continuing_with_no_saved_game_changes_nothing():
	await frames(30)
	var before = _describe()
	game.continue_game()
	eq(_describe(), before)
	check("no saved game" in game.get_node("%Banner").text)


func test_unarmed_she_is_overrun_and_can_start_again():
	game.player.autopilot = false
	game.get_node("%Wand").process_mode = PROCESS_MODE_DISABLED
	game.get_node("%Blades").process_mode = PROCESS_MODE_DISABLED
	await frames(15 * 60)
	eq(game.player.get_state(), &"death")
	check("Overrun" in game.get_node("%Banner").text)
	game.restart()
	await frames(3)
	eq([game.player.get_state(), game.player.health, game.wave], [&"idle", 100.0, 1])


func test_a_heart_heals():
	game.player.autopilot = false
	game.player.health = 40.0
	var heart = throng.spawn(Survivors.HEART, Vector2(40, 0))
	await frames(30)
	eq(game.player.health, 70.0)
	check(not throng.has_unit(heart))


func test_a_key_takes_over_from_the_autopilot():
	Input.action_press(&"ui_left")
	await frames(60)
	Input.action_release(&"ui_left")
	near(game.player.position, Vector2(-70, 0), 2.0)
	await frames(30)
	near(game.player.position, Vector2(-70, 0), 2.0)


func test_stress_mode_adds_a_horde():
	game.start_stress()
	await frames(30)
	check(throng.query_circle(Vector2.ZERO, 2000.0, Teams.ENEMIES).size() >= 20_000)


func _open():
	game = load("res://demo/survivors/survivors.tscn").instantiate()
	add_child(game)
	throng = game.throng


func _describe():
	var ids = throng.query_circle(Vector2.ZERO, 5000.0, Teams.ENEMIES | Teams.PICKUPS | Teams.FIREBALLS)
	var units = [ids, throng.get_unit_position_many(ids), throng.get_unit_health_many(ids)]
	return [game.time, game.wave, game.kills, game.gems, game.player.position, game.player.health, units]
