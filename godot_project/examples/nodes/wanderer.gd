extends AnimatorController
## A controller never moves itself. Its script moves it, and `velocity` tells it which clip and facing to show.

const YARD: Rect2 = Rect2(-200, -85, 400, 195)

var _goal: Vector2


func _ready() -> void:
	position = _anywhere()
	_goal = _anywhere()


func _process(delta: float) -> void:
	if position == _goal and can_move():
		trigger(&"attack")
		_goal = _anywhere()
	velocity = position.direction_to(_goal) * move_speed
	if can_move():
		position = position.move_toward(_goal, move_speed * delta)


func _anywhere() -> Vector2:
	return YARD.position + YARD.size * Vector2(randf(), randf())
