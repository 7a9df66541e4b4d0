extends "weapon.gd"
## Throws a fan of fireballs at the nearest enemy. They are baked units, whose death clip is their explosion.

const FIREBALL: PackedScene = preload("res://art/fireball.tscn")
const REACH: float = 220.0
const SPEED: float = 210.0

var _wait: float


func _process(delta: float) -> void:
	for ball: int in throng.query_circle(global_position, REACH * 3.0, Teams.FIREBALLS):
		var spot: Vector2 = throng.get_unit_position(ball)
		if throng.query_nearest(spot, 10.0, Teams.ENEMIES):
			throng.set_unit_health(ball, 0.0)
			strike(spot, 14.0, 3.0 + level / 2.0, 4.0)
	_wait -= delta
	var target: int = throng.query_nearest(global_position, REACH, Teams.ENEMIES) if _wait <= 0.0 else 0
	if target:
		_wait = 0.6 + 1.0 / (level + 1)
		_throw(global_position.angle_to_point(throng.get_unit_position(target)))


func _throw(aim: float) -> void:
	var count: int = mini(level, 9)
	for index: int in count:
		var angle: float = aim + (index - (count - 1) / 2.0) * 0.22
		var ball: int = throng.spawn(FIREBALL, global_position + Vector2.from_angle(angle) * 8.0)
		throng.set_unit_velocity(ball, Vector2.from_angle(angle) * SPEED)
		throng.set_unit_rotation(ball, angle)
