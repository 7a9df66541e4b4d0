extends Node2D

const SLIME: PackedScene = preload("res://art/slime.tscn")
const ROBOT: PackedScene = preload("res://art/robot.tscn")

var _angle: float

@onready var throng: Throng2D = $Throng2D
@onready var _bait: Node2D = $Bait


func _ready() -> void:
	throng.chase_many(throng.filter_units(throng.get_units(), SLIME), _bait)
	throng.destinations_reached.connect(_patrol)
	_patrol(throng.filter_units(throng.get_units(), ROBOT))


func _process(delta: float) -> void:
	_angle += delta * 0.7
	_bait.position = Vector2(-85, 15) + Vector2.from_angle(_angle) * 85.0


## Sends each robot to the other end of its beat.
func _patrol(ids: PackedInt64Array) -> void:
	throng.move_to_many(ids, Transform2D.FLIP_Y * throng.get_unit_position_many(ids))
