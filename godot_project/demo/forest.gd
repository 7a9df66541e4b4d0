extends Node2D
## Scatters trees about its origin. They are ordinary sprites, which a y-sorted throng's units pass among.

const TREES: Array[PackedScene] = [
	preload("res://art/oak.tscn"), preload("res://art/pine.tscn"), preload("res://art/maple.tscn")
]

@export var count: int = 100
@export var size: Vector2 = Vector2(1000, 1000)
## No tree stands this near to the origin.
@export var clearing: float = 60.0
## Nor does one stand on these tiles.
@export var walls: TileMapLayer


func _ready() -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 7
	for index: int in count:
		var spot: Vector2 = (Vector2(random.randf() - 0.5, random.randf() - 0.5) * size).round()
		var is_on_wall: bool = walls != null and walls.get_cell_source_id(walls.local_to_map(spot)) >= 0
		if spot.length() > clearing and not is_on_wall:
			var tree: Node2D = TREES[index % TREES.size()].instantiate()
			tree.position = spot
			add_child(tree)
