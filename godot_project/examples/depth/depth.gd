extends Node2D

const AREA: Rect2 = Rect2(-200, -80, 400, 190)

var _time: float

@onready var throng: Throng2D = $Throng2D
@onready var _wizard: AnimatorController = $Wizard


func _ready() -> void:
	throng.destinations_reached.connect(_wander)
	_wander(throng.get_units())


func _process(delta: float) -> void:
	_time += delta
	var next: Vector2 = Vector2(sin(_time * 0.4) * 150.0, sin(_time * 0.8) * 70.0 + 15.0)
	_wizard.velocity = next - _wizard.position
	_wizard.position = next


func _wander(ids: PackedInt64Array) -> void:
	var goals: PackedVector2Array = []
	for id: int in ids:
		goals.append(AREA.position + AREA.size * Vector2(randf(), randf()))
	throng.move_to_many(ids, goals)
