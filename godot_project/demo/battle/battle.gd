extends Node2D
## Two armies fight it out. Each soldier gets one order, and its scene in kinds/ says what its attack does.

const Figures := preload("../figures.gd")
const SLIME: PackedScene = preload("kinds/slime.tscn")
const KING: PackedScene = preload("kinds/king.tscn")
const ROBOT: PackedScene = preload("kinds/robot.tscn")
const SLIME_ARCHER: PackedScene = preload("kinds/slime_archer.tscn")
const ROBOT_ARCHER: PackedScene = preload("kinds/robot_archer.tscn")
const FIREBALL: PackedScene = preload("res://art/fireball.tscn")
const SLIMES: int = 1 << 1
const ROBOTS: int = 1 << 2
const FIELD: Rect2 = Rect2(-4000, -4000, 8000, 8000)
const SIGHT: float = 90.0

var slimes_left: int
var robots_left: int

@onready var throng: Throng2D = %Throng


func _ready() -> void:
	muster()


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton and event.pressed and event.button_index == MOUSE_BUTTON_RIGHT:
		blast((throng.make_input_local(event) as InputEventMouseButton).position)


func muster() -> void:
	throng.clear()
	for line: int in range(-3, 4):
		for rank: int in 4:
			var place: Vector2 = Vector2(120 + rank * 175 + randf() * 50, line * 215 + randf_range(-25, 25))
			var are_archers: bool = rank == 1
			_march(SLIME_ARCHER if are_archers else SLIME, _block(place * Vector2(-1, 1), Vector2i(8, 11), 16.0), ROBOTS)
			_march(KING, [place * Vector2(-1, 1) + Vector2(75, 0)], ROBOTS)
			_march(ROBOT_ARCHER if are_archers else ROBOT, _block(place, Vector2i(8, 11), 17.0), SLIMES)
	_count()


func blast(point: Vector2) -> void:
	var fire: int = throng.spawn(FIREBALL, point)
	throng.set_unit_scale(fire, Vector2(5, 5))
	throng.set_unit_health(fire, 0.0)
	var victims: PackedInt64Array = throng.query_circle(point, 60.0, SLIMES | ROBOTS)
	throng.push_many(victims, point, 20.0)
	throng.damage_many(victims, 6.0)


func _block(middle: Vector2, size: Vector2i, gap: float) -> PackedVector2Array:
	var spots: PackedVector2Array = []
	for row: int in size.y:
		for column: int in size.x:
			spots.append(middle + (Vector2(column + row % 2 * 0.5, row) - size / 2.0) * gap)
	return spots


## They cross to the middle line, and fight whoever they see on the way.
func _march(kind: PackedScene, spots: PackedVector2Array, enemies: int) -> void:
	var ids: PackedInt64Array = throng.spawn_many(kind, spots)
	throng.move_to_many(ids, Transform2D(0.0, Vector2(-spots[0].x, 0)) * spots)
	throng.engage_many(ids, enemies, SIGHT)


func _count() -> void:
	slimes_left = throng.query_rect(FIELD, SLIMES).size()
	robots_left = throng.query_rect(FIELD, ROBOTS).size()
	%Slimes.text = "%s slimes" % Figures.with_commas(slimes_left)
	%Robots.text = "%s robots" % Figures.with_commas(robots_left)
	%Balance.ratio = float(slimes_left) / maxi(slimes_left + robots_left, 1)
	%Banner.text = "The robots win" if slimes_left == 0 else "The slimes win" if robots_left == 0 else ""


func _on_units_hit(_sources: PackedInt64Array, targets: PackedInt64Array, _amounts: PackedFloat32Array) -> void:
	throng.flash_many(targets, 0.05)


## Those who arrive and find nobody go looking.
func _on_destinations_reached(ids: PackedInt64Array) -> void:
	throng.engage_many(throng.filter_units(ids, null, SLIMES), ROBOTS)
	throng.engage_many(throng.filter_units(ids, null, ROBOTS), SLIMES)
