extends Node2D
## The three states are on the controller in moody_slime.tscn.

const SLIME: PackedScene = preload("moody_slime.tscn")
const ICE: Color = Color(0.5, 2.0, 1.8)

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	throng.states_entered.connect(_tint_if_frozen.bind(ICE))
	throng.states_exited.connect(_tint_if_frozen.bind(Color.WHITE))
	_send_rank()


func _send_rank() -> void:
	var spots: PackedVector2Array = []
	for row: int in 9:
		spots.append(Vector2(-110 + randf() * 10.0, row * 20 - 70))
	var ids: PackedInt64Array = throng.spawn_many(SLIME, spots)
	throng.set_unit_velocity_many(ids, Vector2(50, 0))
	throng.set_unit_lifetime_many(ids, 12.0)
	throng.trigger_many(ids, &"spawn")
	throng.trigger_many(throng.query_rect(Rect2(-80, -80, 300, 55)), &"hurt")
	throng.hold_many(throng.query_rect(Rect2(-80, 45, 300, 55)), &"frozen", true, 0.7)


func _tint_if_frozen(ids: PackedInt64Array, state: StringName, tint: Color) -> void:
	if state == &"frozen":
		throng.set_unit_tint_many(ids, tint)
