extends Node2D
## Up to a million slimes and robots, in squads of a hundred. A few squads get new orders each frame, through the
## `_many` calls, and the throng does the rest.

const Figures := preload("../figures.gd")
const RoamingCamera := preload("../roaming_camera.gd")
const KINDS: Array[PackedScene] = [preload("res://art/slime.tscn"), preload("res://art/robot.tscn")]
const COUNTS: Array[int] = [1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000]
const SQUAD_SIZE: int = 100
const SQUAD_SPACING: Vector2 = Vector2(190, 160)
## The seconds between a squad's orders.
const ROUND: float = 3.0

var _formation: PackedVector2Array
var _wander: PackedVector2Array
var _squads: Array[PackedInt64Array]
## How far from its home each squad is bound.
var _strayed: PackedVector2Array
var _grid: Vector2i
var _next: int
var _due: float

@onready var throng: Throng2D = %Throng
@onready var _camera: RoamingCamera = $Camera
@onready var _slider: Slider = %Count
@onready var _count_label: Label = %CountLabel


func _ready() -> void:
	for index: int in SQUAD_SIZE:
		# A sunflower's spiral, taken in a shuffled order.
		var place: int = index * 37 % SQUAD_SIZE
		_formation.append(Vector2.from_angle(place * 2.4) * sqrt(place + 0.5) * 9.5)
		_wander.append(Vector2.from_angle(randf() * TAU) * 7.0)
	_on_count_value_changed(_slider.value)


func _process(delta: float) -> void:
	_due += _squads.size() * minf(delta / ROUND, 1.0)
	while _due >= 1.0:
		_due -= 1.0
		# A prime stride visits every squad, and neighbours at different times.
		_next = (_next + 7919) % _squads.size()
		_command(_next)


func populate(count: int) -> void:
	throng.clear()
	_squads.resize(ceili(float(count) / SQUAD_SIZE))
	_strayed.resize(_squads.size())
	_strayed.fill(Vector2.ZERO)
	# An odd width makes a chequerboard of the two kinds.
	_grid.x = ceili(sqrt(_squads.size() * 1.6)) | 1
	_grid.y = ceili(float(_squads.size()) / _grid.x)
	for squad: int in _squads.size():
		_squads[squad] = throng.spawn_many(KINDS[squad % 2], _spots(squad))
		_march(squad)
	_count_label.text = Figures.with_commas(count)


func show_all() -> void:
	var fit: Vector2 = get_viewport_rect().size / (Vector2(_grid + Vector2i.ONE) * SQUAD_SPACING)
	_camera.glide_to(minf(fit.x, fit.y))


## Replaces the squad's dead, and has others fall, attack and rest.
func _command(squad: int) -> void:
	var ids: PackedInt64Array = _squads[squad]
	throng.despawn_many(ids.slice(0, 5))
	ids = ids.slice(5) + throng.spawn_many(KINDS[squad % 2], _spots(squad).slice(-5))
	_squads[squad] = ids
	_march(squad)
	throng.set_unit_health_many(ids.slice(0, 5), 0.0)
	throng.hold_many(ids.slice(5, 30), &"attack", true, 1.8)
	throng.set_unit_velocity_many(ids.slice(30, 35), Vector2.ZERO)


## Sends the squad towards a new spot near its home. A transform turns and shifts a whole array at once.
func _march(squad: int) -> void:
	var goal: Vector2 = Vector2.from_angle(randf() * TAU) * 60.0
	var velocities: PackedVector2Array = Transform2D(randf() * TAU, (goal - _strayed[squad]) / ROUND) * _wander
	throng.set_unit_velocity_many(_squads[squad], velocities)
	_strayed[squad] = goal


func _spots(squad: int) -> PackedVector2Array:
	@warning_ignore("integer_division")
	var cell: Vector2 = Vector2(squad % _grid.x, squad / _grid.x) - Vector2(_grid - Vector2i.ONE) / 2.0
	return Transform2D(randf() * TAU, cell * SQUAD_SPACING + _strayed[squad]) * _formation


func _on_count_value_changed(step: float) -> void:
	populate(COUNTS[int(step)])


func _on_cull_toggled(on: bool) -> void:
	throng.cull_offscreen = on
