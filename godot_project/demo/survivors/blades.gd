extends "weapon.gd"
## Blades that circle the player. They are ActiveAnimation nodes, which the throng draws with everything else.

const BLADE: SpriteFrames = preload("res://art/blade.tres")
const CUT_PERIOD: float = 0.1

var _angle: float
var _wait: float


func _process(delta: float) -> void:
	var count: int = mini(ceili(level / 3.0) + 1, 6)
	if get_child_count() < count:
		_add_blade()
	elif get_child_count() > count:
		get_child(-1).free()
	_angle += delta * 3.2
	for blade: Node2D in get_children():
		blade.position = Vector2.from_angle(_angle + TAU * blade.get_index() / count) * (26.0 + count * 3.0)
	_wait -= delta
	if _wait <= 0.0:
		_wait = CUT_PERIOD
		for blade: Node2D in get_children():
			strike(blade.global_position, 9.0, 2.0, 2.0)


func _add_blade() -> void:
	var blade: ActiveAnimation = ActiveAnimation.new()
	blade.sprite_frames = BLADE
	blade.z_index = 1
	add_child(blade)
	blade.play()
