extends Node2D

@onready var _lamps: Node2D = $Lamps


func _process(delta: float) -> void:
	_lamps.rotation += delta * 0.6
