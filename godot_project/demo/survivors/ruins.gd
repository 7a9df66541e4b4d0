extends TileMapLayer
## Builds roofless houses round the start. The throng lists this layer in `obstacle_layers`, and needs nothing else.

## Each house stands on a plot of this many cells a side.
const PLOT: int = 18
const DOOR: int = 3


func _ready() -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 11
	for row: int in range(-3, 3):
		for column: int in range(-3, 3):
			var size: Vector2i = Vector2i(random.randi_range(8, 12), random.randi_range(7, 11))
			_build_house(Rect2i(Vector2i(column, row) * PLOT + (Vector2i(PLOT, PLOT) - size) / 2, size), random)


## Each of its walls has a doorway.
func _build_house(house: Rect2i, random: RandomNumberGenerator) -> void:
	var last: Vector2i = house.end - Vector2i.ONE
	for y: int in [house.position.y, last.y]:
		_build_wall(Vector2i(house.position.x, y), Vector2i.RIGHT, house.size.x, random)
	for x: int in [house.position.x, last.x]:
		_build_wall(Vector2i(x, house.position.y), Vector2i.DOWN, house.size.y, random)


func _build_wall(start: Vector2i, step: Vector2i, length: int, random: RandomNumberGenerator) -> void:
	var door: int = random.randi_range(1, length - DOOR - 1)
	for along: int in length:
		if along < door or along >= door + DOOR:
			set_cell(start + step * along, 0, Vector2i.ZERO)
