extends Node2D
## The same calls drive an AnimatedSprite2D and an ActiveAnimation, which needs no throng.

const CLIPS: Array[StringName] = [&"move", &"attack", &"death", &"idle"]

var _turn: int


func _play_next() -> void:
	_turn += 1
	$AnimatedSprite2D.play(CLIPS[_turn % CLIPS.size()])
	$ActiveAnimation.play(CLIPS[_turn % CLIPS.size()])
