extends Node2D

const SLIMES: int = 1 << 1
const ROBOTS: int = 1 << 2

var _snapshot: PackedByteArray

@onready var throng: Throng2D = $Throng2D


func _ready() -> void:
	throng.engage_many(throng.filter_units(throng.get_units(), null, SLIMES), ROBOTS)
	throng.engage_many(throng.filter_units(throng.get_units(), null, ROBOTS), SLIMES)
	throng.frame_events_reached.connect(_on_frame_events_reached)
	_snapshot = throng.save_state()


func _rewind() -> void:
	throng.load_state(_snapshot)


func _on_frame_events_reached(attackers: PackedInt64Array, _event: StringName) -> void:
	throng.damage_many(throng.get_unit_target_many(attackers), 1.0)
