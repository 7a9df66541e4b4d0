extends Node2D

var _time: float

@onready var throng: Throng2D = $Throng2D


func _process(delta: float) -> void:
	_time += delta
	var ids: PackedInt64Array = throng.get_units()
	var amounts: PackedFloat32Array = []
	for place: Vector2 in throng.get_unit_position_many(ids):
		amounts.append(clampf(sin(place.x * 0.015 + _time), 0.0, 1.0))
	throng.set_unit_custom_many(ids, amounts)
