extends Node2D
## What every example stands on: the ground, a camera that shows about 426 by 240 pixels round the origin, a caption.

@export var caption: String


func _ready() -> void:
	%Caption.text = caption
