extends Node2D
## A tower defence. Each creep gets one order, and finds its own way round whatever is built while it walks.

const Figures := preload("../figures.gd")
const CREEP: PackedScene = preload("res://art/slime.tscn")
const TOWER: PackedScene = preload("tower.tscn")
const CREEPS: int = 1 << 1
## The cells inside the fence.
const YARD: Rect2i = Rect2i(-18, -7, 36, 14)
const ENTRANCE: Vector2 = Vector2(-272, 0)
const EXIT: Vector2 = Vector2(272, 0)
## Nothing can be built this near to either.
const KEPT_CLEAR: float = 36.0
const CREEP_RADIUS: float = 5.0
const CREEPS_PER_WAVE: int = 4
const TOWER_SIGHT: float = 80.0

## It builds by itself until the first click.
var autopilot: bool = true
var sent: int
var escaped: int

var _plan: Array[Vector2i] = []
var _towers: Dictionary[Vector2i, int] = {}

@onready var throng: Throng2D = %Throng
@onready var walls: TileMapLayer = %Walls


func _ready() -> void:
	var fence: Rect2i = YARD.grow(1)
	for y: int in range(fence.position.y, fence.end.y):
		for x: int in range(fence.position.x, fence.end.x):
			if not YARD.has_point(Vector2i(x, y)):
				walls.set_cell(Vector2i(x, y), 0, Vector2i.ZERO)
	# Walls from the top and from the bottom in turn.
	for line: int in 5:
		for along: int in YARD.size.y - 3:
			_plan.append(Vector2i(line * 6 - 12, YARD.position.y + along if line % 2 == 0 else YARD.end.y - 1 - along))


func _unhandled_input(event: InputEvent) -> void:
	var mouse: InputEventMouse = event as InputEventMouse
	if mouse == null or mouse.button_mask == 0:
		return
	autopilot = false
	var cell: Vector2i = walls.local_to_map((walls.make_input_local(mouse) as InputEventMouse).position)
	if mouse.button_mask & MOUSE_BUTTON_MASK_RIGHT:
		demolish(cell)
	elif mouse.is_pressed() and is_built_on(cell):
		add_tower(cell)
	else:
		build_wall(cell)


func is_built_on(cell: Vector2i) -> bool:
	return walls.get_cell_source_id(cell) >= 0


## Gives whether it was built. A wall that would close the last way to the exit is not.
func build_wall(cell: Vector2i) -> bool:
	var place: Vector2 = walls.map_to_local(cell)
	var is_by_a_gate: bool = minf(place.distance_to(ENTRANCE), place.distance_to(EXIT)) < KEPT_CLEAR
	if not YARD.has_point(cell) or is_built_on(cell) or is_by_a_gate:
		return false
	walls.set_cell(cell, 0, Vector2i.ZERO)
	# The throng would see the edit at its next step, but the answer is needed now.
	walls.changed.emit()
	if throng.find_route(ENTRANCE, EXIT, CREEP_RADIUS).is_empty():
		demolish(cell)
	return is_built_on(cell)


func add_tower(cell: Vector2i) -> void:
	if is_built_on(cell) and cell not in _towers:
		_towers[cell] = throng.spawn(TOWER, walls.map_to_local(cell) + Vector2(0, 1))
		throng.engage_many([_towers[cell]], CREEPS, TOWER_SIGHT)


func demolish(cell: Vector2i) -> void:
	if YARD.has_point(cell):
		walls.erase_cell(cell)
		walls.changed.emit()
		throng.despawn(_towers.get(cell, 0))
		_towers.erase(cell)


func _send_wave() -> void:
	var spots: PackedVector2Array = []
	for index: int in CREEPS_PER_WAVE:
		spots.append(ENTRANCE + Vector2(randf_range(-8, 8), randf_range(-24, 24)))
	var ids: PackedInt64Array = throng.spawn_many(CREEP, spots)
	throng.set_unit_radius_many(ids, CREEP_RADIUS)
	throng.set_unit_move_speed_many(ids, 60.0)
	throng.move_to_many(ids, EXIT)
	sent += ids.size()
	%Score.text = "%s sent  ·  %s got through" % [Figures.with_commas(sent), Figures.with_commas(escaped)]


func _build_next() -> void:
	if autopilot and _plan:
		var cell: Vector2i = _plan.pop_front()
		if build_wall(cell) and _plan.size() % (YARD.size.y - 3) == 0:
			add_tower(cell)


func _on_destinations_reached(ids: PackedInt64Array) -> void:
	escaped += ids.size()
	throng.despawn_many(ids)


## These have been walled in, which is the end of them.
func _on_destinations_unreachable(ids: PackedInt64Array) -> void:
	throng.set_unit_health_many(ids, 0.0)
