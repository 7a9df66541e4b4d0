extends Node2D
## The layers are the children of the controller in wizard.tscn. A baked unit's are reached by name.

const WIZARD: PackedScene = preload("res://art/wizard.tscn")

var _ids: PackedInt64Array
var _heading: Vector2 = Vector2.LEFT

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	for index: int in 11:
		_ids.append(throng.spawn(WIZARD, Vector2(index * 16 - 88, index % 2 * 30 + 5)))
	throng.set_layer_frame_many(_ids, &"HealthBar", PackedInt32Array(range(11)))
	throng.set_layer_visible_many(_ids.slice(0, 4), &"Staff", false)
	_turn()


func _turn() -> void:
	_heading = -_heading
	throng.set_unit_velocity_many(_ids, _heading * 10.0)
