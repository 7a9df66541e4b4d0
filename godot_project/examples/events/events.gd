extends Node2D
## The robot's ActiveAnimation has an AnimatorEvent, "hit", on the frame of its attack where the fist lands.

const ROBOT: PackedScene = preload("res://art/robot.tscn")
const SLIME: PackedScene = preload("res://art/slime.tscn")
const REACH: Vector2 = Vector2(17, 0)

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	throng.frame_events_reached.connect(_on_frame_events_reached)
	throng.animations_finished.connect(_on_animations_finished)
	for index: int in 6:
		var spot: Vector2 = Vector2(index % 3 * 60 - 68, index % 2 * 40 - 8)
		var robot: int = throng.spawn(ROBOT, spot)
		throng.hold(robot, &"attack")
		throng.set_unit_speed_scale(robot, 0.5 + index * 0.15)
		throng.set_unit_flip_h(throng.spawn(SLIME, spot + REACH), true)


func _on_frame_events_reached(ids: PackedInt64Array, event: StringName) -> void:
	if event == &"hit":
		for spot: Vector2 in throng.get_unit_position_many(ids):
			var victims: PackedInt64Array = throng.query_circle(spot + REACH, 1.0)
			throng.flash_many(victims)
			throng.damage_many(victims, 1.0)


func _on_animations_finished(ids: PackedInt64Array, animation: StringName) -> void:
	if animation == &"death":
		throng.set_unit_health_many(ids, 3.0)
