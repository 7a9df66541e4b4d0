extends "weapon.gd"
## Blades that circle the player. They are nodes, whose contact profile cuts and chills the enemies that they touch.

const BLADE: PackedScene = preload("kinds/blade.tscn")

var _angle: float


func _process(delta: float) -> void:
	var count: int = mini(ceili(level / 3.0) + 1, 6) if level > 0 else 0
	if get_child_count() < count:
		add_child(BLADE.instantiate())
	elif get_child_count() > count:
		get_child(-1).free()
	_angle += delta * 3.2
	for blade: Node2D in get_children():
		blade.position = Vector2.from_angle(_angle + TAU * blade.get_index() / maxi(count, 1)) * (26.0 + count * 3.0)
