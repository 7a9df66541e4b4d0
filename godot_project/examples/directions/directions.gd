extends Node2D
## The clips in wizard.tres are named move_down, move_up and move_side. Nothing else is set up.

const WIZARD: PackedScene = preload("res://art/wizard.tscn")
const COUNT: int = 16

var _angle: float

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	throng.set_layer_visible_many(throng.spawn_many(WIZARD, _ring()), &"HealthBar", false)


func _process(delta: float) -> void:
	_angle += delta * 0.4
	throng.move_to_many(throng.get_units(), Transform2D(0.3, Vector2.ZERO) * _ring())


func _ring() -> PackedVector2Array:
	var spots: PackedVector2Array = []
	for index: int in COUNT:
		spots.append(Vector2.from_angle(_angle + TAU * index / COUNT) * 80.0)
	return spots
