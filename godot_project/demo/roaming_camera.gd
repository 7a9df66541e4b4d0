extends Camera2D
## Drag or use the arrow keys to pan. The wheel or a pinch zooms about the pointer.

const KEY_SPEED: float = 700.0
const WHEEL_STEP: float = 1.15
const FARTHEST: float = 0.03
const NEAREST: float = 8.0

var _glide: Tween


func _process(delta: float) -> void:
	position += Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down") * KEY_SPEED * delta / zoom


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and event.button_mask & (MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_MIDDLE):
		position -= event.relative / zoom
	elif event is InputEventMagnifyGesture:
		_zoom_about(event.position, event.factor)
	elif event is InputEventPanGesture:
		_zoom_about(event.position, pow(WHEEL_STEP, -event.delta.y))
	elif event is InputEventMouseButton and event.pressed:
		if event.button_index == MOUSE_BUTTON_WHEEL_UP:
			_zoom_about(event.position, WHEEL_STEP)
		elif event.button_index == MOUSE_BUTTON_WHEEL_DOWN:
			_zoom_about(event.position, 1.0 / WHEEL_STEP)


## Glides back to the origin, and to this zoom.
func glide_to(level: float) -> void:
	_stop_gliding()
	_glide = create_tween().set_parallel().set_trans(Tween.TRANS_SINE)
	_glide.tween_property(self, ^"position", Vector2.ZERO, 1.5)
	_glide.tween_method(func(power: float) -> void: zoom = Vector2.ONE * exp(power), log(zoom.x), log(level), 1.5)


func _zoom_about(pointer: Vector2, factor: float) -> void:
	_stop_gliding()
	var from_middle: Vector2 = pointer - get_viewport_rect().size / 2.0
	var point: Vector2 = position + from_middle / zoom
	zoom = (zoom * factor).clampf(FARTHEST, NEAREST)
	position = point - from_middle / zoom


func _stop_gliding() -> void:
	if _glide:
		_glide.kill()
