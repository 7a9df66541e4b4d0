extends Node2D

const SLIME: PackedScene = preload("res://art/slime.tscn")

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	var spots: PackedVector2Array = []
	var velocities: PackedVector2Array = []
	for index: int in 10_000:
		spots.append(Vector2(randf_range(-1000, 1000), randf_range(-1000, 1000)))
		velocities.append(Vector2.from_angle(randf() * TAU) * 20.0)
	var ids: PackedInt64Array = throng.spawn_many(SLIME, spots)
	throng.set_unit_velocity_many(ids, velocities)
