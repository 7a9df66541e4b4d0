extends Node2D

const WANDERER: PackedScene = preload("wanderer.tscn")


func _ready() -> void:
	for index: int in 120:
		$Throng2D.add_child(WANDERER.instantiate())
