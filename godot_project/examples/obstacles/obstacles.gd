extends Node2D
## The walls are the cells of a TileMapLayer. Units slide along them; they do not look for a way round.

@onready var throng: Throng2D = $Throng2D
@onready var _walls: TileMapLayer = $Walls


func _ready() -> void:
	for row: int in range(-9, 9):
		if row < -1 or row > 2:
			_walls.set_cell(Vector2i(0, row), 0, Vector2i.ZERO)
	var area: Rect2i = _walls.get_used_rect()
	var solid: PackedByteArray = []
	solid.resize(area.get_area())
	for cell: Vector2i in _walls.get_used_cells():
		solid[(cell.y - area.position.y) * area.size.x + cell.x - area.position.x] = 1
	var cell_size: Vector2 = _walls.tile_set.tile_size
	throng.set_obstacles(solid, area.size.x, cell_size, Vector2(area.position) * cell_size)
	_cross()


func _cross() -> void:
	$Goal.position.x *= -1.0
	throng.chase_many(throng.get_units(), $Goal)
