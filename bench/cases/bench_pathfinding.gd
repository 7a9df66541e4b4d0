extends "scenes.gd"
## Finding the way through rooms, with no window.

const CELL := 16.0
const ROOM := 16
const DOOR := 4
const RADIUS := 6.0

var chaser = make_kind(arts[0], {"radius": RADIUS})


## What the engine offers for a chaser: an agent with avoidance, which asks for a new path twice a second.
class Agent:
	extends Node2D

	var target: Node2D
	var agent: NavigationAgent2D = NavigationAgent2D.new()
	var ticks: int = randi() % 30

	func _ready() -> void:
		agent.avoidance_enabled = true
		agent.radius = RADIUS
		agent.neighbor_distance = 50.0
		agent.velocity_computed.connect(_walk)
		add_child(agent)
		agent.target_position = target.position

	func _physics_process(_delta: float) -> void:
		ticks += 1
		if ticks % 30 == 0:
			agent.target_position = target.position
		agent.velocity = position.direction_to(agent.get_next_path_position()) * 100.0

	func _walk(velocity: Vector2) -> void:
		position += velocity / 60.0


## Walks round a square of rooms, through the doors in the middle of their walls.
class Runner:
	extends Node2D

	var corner: Vector2
	var walked: float

	func _process(delta: float) -> void:
		var side: float = 3.0 * ROOM * CELL
		walked += 150.0 * delta
		var lap: float = fmod(walked / side, 4.0)
		var across: float = clampf(lap, 0.0, 1.0) - clampf(lap - 2.0, 0.0, 1.0)
		var down: float = clampf(lap - 1.0, 0.0, 1.0) - clampf(lap - 3.0, 0.0, 1.0)
		position = corner + Vector2(across, down) * side


func is_wall(x, y):
	var is_door = func(along): return absi(along % ROOM * 2 - ROOM - 1) < DOOR
	return x % ROOM == 0 and not is_door.call(y) or y % ROOM == 0 and not is_door.call(x)


## Rooms with a door in every wall.
func rooms(side):
	var band = PackedByteArray()
	for at in ROOM * side:
		band.append(int(is_wall(at % side, at / side)))
	var solid = PackedByteArray()
	for row in side / ROOM:
		solid.append_array(band)
	return solid


func floor_spots(count, side):
	var spots = PackedVector2Array()
	for at in count:
		var room = Vector2(randi() % (side / ROOM), randi() % (side / ROOM))
		spots.append((room * ROOM + Vector2(randf_range(1.5, ROOM - 0.5), randf_range(1.5, ROOM - 0.5))) * CELL)
	return spots


func add_runner(side):
	var runner = Runner.new()
	runner.corner = Vector2.ONE * (side / 2 - 1.5 * ROOM + 1) * CELL
	runner.position = runner.corner
	add_child(runner)
	return runner


func add_horde(count, side, walled):
	var throng = Throng2D.new()
	throng.y_sort_enabled = true
	throng.cull_offscreen = false
	throng.separation = 1.0
	add_sorted_root().add_child(throng)
	if walled:
		throng.pathfinding_enabled = true
		throng.set_obstacles(rooms(side), side, Vector2(CELL, CELL))
	throng.chase_many(throng.spawn_many(chaser, floor_spots(count, side)), add_runner(side))
	return throng


func time_horde(count, side, walled):
	var timing = await time_throng(add_horde(count, side, walled), count, 240, 30)
	await clear()
	return timing.median


func bench_chasing_through_rooms():
	var times = await take_turns([time_horde.bind(20_000, 256, false), time_horde.bind(20_000, 256, true)], 3)
	report_cost("20,000 chasing through a 256 × 256 map, against the open field", times[1], times[0], 2)


## The frames from the order on, with a door closed or opened every second.
func bench_changing_walls():
	for side in [256, 1024]:
		var throng = add_horde(20_000, side, true)
		var frame = [0]
		var change_wall = func():
			frame[0] += 1
			if frame[0] % 60 == 0:
				var door = Rect2(Vector2(side / 2 + frame[0] / 120 * ROOM, side / 2 + 4) * CELL, Vector2(1, 9) * CELL)
				throng.set_obstacle_rect(door, frame[0] % 120 != 0)
		var timing = await time_frames(900, 2, change_wall)
		require(throng.get_stats().drawn == 20_000, "all are drawn")
		var title = "its slowest frame in 100 on %d × %d, with a wall changed each second, against its median"
		report_cost(title % [side, side], timing.p99, timing.median, 3)
		await clear()


func block(corner, count):
	var spots = PackedVector2Array()
	for at in count:
		spots.append(corner + Vector2(at % 23, at / 23) * 15.0)
	return spots


## The order, and every step until all have set off by their routes.
func time_group_order():
	var throng = Throng2D.new()
	throng.process_callback = Throng2D.PROCESS_MANUAL
	throng.pathfinding_enabled = true
	add_child(throng)
	throng.set_obstacles(rooms(256), 256, Vector2(CELL, CELL))
	var ids = throng.spawn_many(chaser, block(Vector2(100, 100), 500))
	throng.advance(FRAME_DELTA)
	var start = Time.get_ticks_usec()
	throng.move_group(ids, Vector2(232, 216) * CELL)
	var steps = 0
	while steps == 0 or Vector2.ZERO in throng.get_unit_velocity_many(ids):
		throng.advance(FRAME_DELTA)
		steps += 1
	var time = (Time.get_ticks_usec() - start) / 1000.0
	require(steps < 12, "all set off before any would give up waiting for its route")
	await clear()
	return time


func time_a_star(grid):
	var starts = block(Vector2(100, 100), 500)
	var slots = block(Vector2(232, 216) * CELL - Vector2(165, 165), 500)
	var open_cell = func(spot):
		var cell = Vector2i(spot / CELL)
		return cell + Vector2i(int(cell.x % ROOM == 0), int(cell.y % ROOM == 0))
	var start = Time.get_ticks_usec()
	for at in 500:
		require(not grid.get_point_path(open_cell.call(starts[at]), open_cell.call(slots[at])).is_empty(), "a way")
	return (Time.get_ticks_usec() - start) / 1000.0


func bench_group_order():
	var grid = AStarGrid2D.new()
	grid.region = Rect2i(0, 0, 256, 256)
	grid.diagonal_mode = AStarGrid2D.DIAGONAL_MODE_ONLY_IF_NO_OBSTACLES
	grid.default_compute_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.default_estimate_heuristic = AStarGrid2D.HEURISTIC_OCTILE
	grid.update()
	var solid = rooms(256)
	for at in solid.size():
		grid.set_point_solid(Vector2i(at % 256, at / 256), solid[at] != 0)
	var times = await take_turns([time_a_star.bind(grid), time_group_order], 3)
	report_faster("an order that sends 500 across that map, a slot each, by AStarGrid2D", times[1], times[0], 50)


func outline(rect):
	return [rect.position, Vector2(rect.end.x, rect.position.y), rect.end, Vector2(rect.position.x, rect.end.y)]


func bake_rooms(side):
	var geometry = NavigationMeshSourceGeometryData2D.new()
	geometry.add_traversable_outline(outline(Rect2(0, 0, side * CELL, side * CELL)))
	var arm = (ROOM - DOOR) / 2.0
	for at in (side / ROOM + 1) ** 2:
		var crossing = Vector2(at % (side / ROOM + 1), at / (side / ROOM + 1)) * ROOM
		for wall in [Rect2(1 - arm, 0, 2 * arm, 1), Rect2(0, 1 - arm, 1, 2 * arm)]:
			geometry.add_obstruction_outline(outline(Rect2((crossing + wall.position) * CELL, wall.size * CELL)))
	var polygon = NavigationPolygon.new()
	polygon.agent_radius = RADIUS
	NavigationServer2D.bake_from_source_geometry_data(polygon, geometry)
	return polygon


## The agents draw nothing, and the throng draws its units.
func time_agents(polygon):
	var region = NavigationRegion2D.new()
	region.navigation_polygon = polygon
	add_child(region)
	var map = region.get_navigation_map()
	while NavigationServer2D.map_get_iteration_id(map) == 0:
		await get_tree().physics_frame
	while NavigationServer2D.map_get_closest_point_owner(map, Vector2.ZERO) != region.get_rid():
		await get_tree().physics_frame
	var runner = add_runner(256)
	var agents = []
	for spot in floor_spots(2000, 256):
		var agent = Agent.new()
		agent.target = runner
		agent.position = spot
		agents.append(agent)
		add_child(agent)
	var before = agents[0].position
	var timing = await time_frames(30, 5)
	require(agents[0].position != before and agents[0].agent.get_current_navigation_path().size() > 1, "agents walk")
	await clear()
	return timing.median


func bench_agents():
	var times = await take_turns([time_agents.bind(bake_rooms(256)), time_horde.bind(2000, 256, true)], 2)
	report_faster("2,000 chasing through that map, by NavigationAgent2D with avoidance", times[1], times[0], 100)
