extends "weapon.gd"
## Throws a fan of fireballs at the nearest enemy. Their contact profile has them home in, pierce and explode.

const Teams := preload("teams.gd")
const FIREBALL: PackedScene = preload("kinds/fireball.tscn")
const REACH: float = 220.0
const SPEED: float = 210.0

var _wait: float


func _process(delta: float) -> void:
	_wait -= delta
	var target: int = throng.query_nearest(global_position, REACH, Teams.ENEMIES) if _wait <= 0.0 else 0
	if target and level > 0:
		_wait = 0.6 + 1.0 / (level + 1)
		_throw(global_position.angle_to_point(throng.get_unit_position(target)))


func _throw(aim: float) -> void:
	var count: int = mini(level, 9)
	var fan: PackedVector2Array = []
	for index: int in count:
		fan.append(Vector2.from_angle(aim + (index - (count - 1) / 2.0) * 0.4) * SPEED)
	var spots: PackedVector2Array = Transform2D(0.0, Vector2.ONE * 8.0 / SPEED, 0.0, global_position) * fan
	throng.set_unit_contact_damage_many(throng.fire_many(FIREBALL, spots, fan), 3.0 + level / 2.0)
