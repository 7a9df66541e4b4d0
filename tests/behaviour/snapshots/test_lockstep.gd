extends "../fighting/fight_case.gd"
## A recorded battle ends in the same snapshot on every platform. The suites `arm` and `no-avx2` run it there.
##
## A change of the simulation's rules changes the checksum. Record it again, and run those suites.

const RECORDED := "c2f4618ec60aaf92bd615989e1b0e6c6"


## Whole numbers from the engine's generator are the same everywhere, which its floats and sines are not.
func _spots(random: RandomNumberGenerator, count: int, corner: Vector2) -> PackedVector2Array:
	var spots := PackedVector2Array()
	for index: int in count:
		spots.append(corner + Vector2(random.randi() % 2400, random.randi() % 4800) / 8.0)
	return spots


func test_a_recorded_battle_ends_as_it_did_on_x86_64():
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var slow := make_effect(&"slow", {"speed_factor": 0.6, "damage_per_second": 0.7})
	var arrow := shot_kind(
		{"turn_rate": 2.5, "rotate_to_velocity": true, "max_hits": 2, "knockback": 90.0, "effect": slow},
		{"move_speed": 210.0, "lifetime": 1.5}
	)
	var archer := attacker_kind({"projectile": arrow, "cooldown": 0.3}, {"attack_range": 130.0, "radius": 5.0})
	var knight := attacker_kind({"damage": 1.3}, {"radius": 9.0, "mass": 3.0, "move_speed": 70.0})
	# A snapshot names a kind that has no path by its instance id.
	arrow.take_over_path("res://lockstep/arrow.tscn")
	archer.take_over_path("res://lockstep/archer.tscn")
	knight.take_over_path("res://lockstep/knight.tscn")
	throng.pathfinding_enabled = true
	throng.separation = 0.8
	for wall: Rect2 in [Rect2(320, -64, 32, 256), Rect2(320, 256, 32, 96), Rect2(320, 416, 32, 256)]:
		throng.set_obstacle_rect(wall)
	var armies := []
	for team: int in 2:
		var corner := Vector2(team * 380, 0)
		var army := throng.spawn_many(archer, _spots(random, 150, corner))
		army.append_array(throng.spawn_many(knight, _spots(random, 150, corner)))
		throng.set_unit_team_many(army, team)
		throng.set_unit_health_many(army, 6.0)
		throng.move_group(army, Vector2(530 - team * 380, 300))
		armies.append(army)
	var hits := listen_to_hits()
	run(90)
	for team: int in 2:
		throng.wander_many(armies[team].slice(0, 20), 60.0)
		throng.engage_many(armies[team].slice(20), 1 << (1 - team))
	run(240)
	check(hits.size() > 500, "they fought")
	eq(throng.save_state().hex_encode().md5_text(), RECORDED)
