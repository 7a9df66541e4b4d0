extends AnimatorController
## The wizard. Under the throng she is a unit too, so enemies crowd round her and their hits reach her.

const Teams := preload("teams.gd")
const FULL_HEALTH: float = 100.0
const ARENA: Rect2 = Rect2(-900, -900, 1800, 1800)
const WALL_GAP: float = 4.0

## She plays by herself until a key is pressed.
var autopilot: bool = true

@onready var _throng: Throng2D = get_parent()
@onready var _health_bar: ActiveAnimation = $HealthBar


func _process(delta: float) -> void:
	var keys: Vector2 = Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	keys += Vector2(_held(KEY_D) - _held(KEY_A), _held(KEY_S) - _held(KEY_W))
	autopilot = autopilot and keys == Vector2.ZERO
	var heading: Vector2 = velocity.normalized().lerp(_choose_heading(), 0.2) if autopilot else keys
	velocity = heading.normalized() * move_speed if can_move() else Vector2.ZERO
	_slide(Vector2(velocity.x * delta, 0.0))
	_slide(Vector2(0.0, velocity.y * delta))
	_health_bar.frame = ceili(clampf(health / FULL_HEALTH, 0.0, 1.0) * 10.0)


## The throng never moves a node, so she keeps out of the walls herself.
func _slide(step: Vector2) -> void:
	var feeler: Vector2 = position + step + step.normalized() * WALL_GAP
	if _throng.raycast_walls(position, feeler) == feeler:
		position = (position + step).clamp(ARENA.position, ARENA.end)


func _held(key: Key) -> float:
	return float(Input.is_physical_key_pressed(key))


## Towards the nearest pick-up or else the middle, and away from the nearest enemy.
func _choose_heading() -> Vector2:
	var prize: int = _throng.query_nearest(position, 200.0, Teams.PICKUPS)
	var threat: int = _throng.query_nearest(position, 30.0, Teams.ENEMIES)
	var goal: Vector2 = _throng.get_unit_position(prize) if prize else Vector2.ZERO
	var route: PackedVector2Array = _throng.find_route(position, goal, WALL_GAP * 1.5)
	var heading: Vector2 = position.direction_to(route[1] if route.size() > 1 else goal)
	if threat:
		heading += _throng.get_unit_position(threat).direction_to(position).rotated(0.5) * 1.5
	return heading
