extends Node2D
## What the weapons share. Each is a child of the player, and grows with her level.

signal killed(ids: PackedInt64Array)

const Teams := preload("teams.gd")

@export var throng: Throng2D

var level: int = 1


## Hurts, flashes and knocks back every enemy in a circle.
func strike(point: Vector2, radius: float, damage: float, knock_back: float) -> void:
	var victims: PackedInt64Array = throng.query_circle(point, radius, Teams.ENEMIES)
	throng.flash_many(victims)
	throng.push_many(victims, global_position, knock_back)
	var dead: PackedInt64Array = throng.damage_many(victims, damage)
	if dead:
		killed.emit(dead)
