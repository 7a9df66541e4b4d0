extends "scenes.gd"
## Chasing, separation, queries and snapshots, with no window.

## Units of radius 8 stand this far apart on average, unless a benchmark says otherwise.
const SPACING := 24.0


## The same crowd as a game would script it: typed, in packed arrays, with a flat grid and one buffer upload.
class Scripted:
	extends MultiMeshInstance2D

	const DIAMETER: float = 16.0

	var target: Node2D
	var spots: PackedVector2Array
	var columns: int
	var moved: PackedVector2Array
	var clocks: PackedFloat32Array
	var heads: PackedInt32Array
	var nexts: PackedInt32Array
	var cells: PackedInt32Array
	var order: PackedInt64Array
	var floats: PackedFloat32Array
	var around: PackedInt32Array

	func _ready() -> void:
		var count: int = spots.size()
		moved.resize(count)
		clocks.resize(count)
		nexts.resize(count)
		cells.resize(count)
		order.resize(count)
		heads.resize(columns * columns)
		around = [-columns - 1, -columns, 1 - columns, -1, 0, 1, columns - 1, columns, columns + 1]
		floats.resize(12 * count)
		for at: int in count:
			floats[12 * at] = 1.0
			floats[12 * at + 5] = 1.0
		multimesh = MultiMesh.new()
		multimesh.use_custom_data = true
		multimesh.instance_count = count

	func _process(delta: float) -> void:
		var count: int = spots.size()
		var goal: Vector2 = target.position
		var stride: float = 100.0 * delta
		var corner: Vector2 = Vector2.ONE * (-0.5 * columns * DIAMETER)
		heads.fill(-1)
		for at: int in count:
			var square: Vector2i = Vector2i((spots[at] - corner) / DIAMETER)
			var cell: int = square.y * columns + square.x
			cells[at] = cell
			nexts[at] = heads[cell]
			heads[cell] = at
		for at: int in count:
			var spot: Vector2 = spots[at]
			var cell: int = cells[at]
			var step: Vector2 = spot.direction_to(goal) * stride
			for offset: int in around:
				var other: int = heads[cell + offset]
				while other >= 0:
					var away: Vector2 = spot - spots[other]
					var squared: float = away.length_squared()
					if squared < DIAMETER * DIAMETER and squared > 0.0:
						step += away * (0.5 * DIAMETER / sqrt(squared) - 0.5)
					other = nexts[other]
			spot += step
			moved[at] = spot
			order[at] = int((spot.y - corner.y) * 256.0) << 24 | at
		var before: PackedVector2Array = spots
		spots = moved
		moved = before
		order.sort()
		var into: int = 0
		for key: int in order:
			var at: int = key & 0xffffff
			var spot: Vector2 = spots[at]
			var clock: float = clocks[at] + delta
			clocks[at] = clock
			floats[into + 3] = spot.x
			floats[into + 7] = spot.y
			floats[into + 8] = int(clock * 10.0) % 6
			floats[into + 9] = 1.0 if goal.x < spot.x else 0.0
			into += 12
		multimesh.buffer = floats


func square(count, spacing = SPACING):
	var spots = PackedVector2Array()
	for at in count:
		spots.append(Vector2(randf() - 0.5, randf() - 0.5) * sqrt(count) * spacing)
	return spots


func add_target(at):
	var target = Node2D.new()
	target.position = at
	add_child(target)
	return target


## Every unit is drawn, wherever it is.
func add_crowd(count, sorted, spacing = SPACING):
	var throng = add_throng(count, sorted)
	throng.cull_offscreen = false
	throng.set_unit_position_many(throng.get_units(), square(count, spacing))
	return throng


func time_chasers(count, goal, spacing = SPACING):
	var throng = add_crowd(count, true, spacing)
	throng.separation = 1.0
	throng.chase_many(throng.get_units(), add_target(goal))
	var timing = await time_throng(throng, count, 30, 10)
	await clear()
	return timing.median


func time_scripted_chasers():
	var scripted = Scripted.new()
	scripted.target = add_target(Vector2.ZERO)
	scripted.spots = square(20_000)
	scripted.columns = int(sqrt(20_000) * SPACING / Scripted.DIAMETER) + 12
	var start = scripted.spots.duplicate()
	add_child(scripted)
	var baseline = await time_frames(30, 10)
	require(scripted.spots[0].length() != start[0].length(), "the scripted crowd moves")
	await clear()
	return baseline.median


func bench_chasing():
	var times = await take_turns([time_scripted_chasers, time_chasers.bind(20_000, Vector2.ZERO)], 7)
	report_faster("20,000 chasing with separation, sorted", times[1], times[0], 40, "a GDScript grid and a MultiMesh")


func bench_scaling():
	# A far goal keeps the density as it is.
	var far = Vector2(1e6, 3e5)
	var crowds = [[10_000, far], [100_000, far], [100_000, Vector2.ZERO, 13.0], [100_000, Vector2.ZERO, 0.5]]
	var times = await take_turns(crowds.map(func(crowd): return time_chasers.bindv(crowd)), 7)
	report_cost("100,000 chasing with separation, against 10,000", times[1], times[0], 13)
	report_cost("100,000 packed round one point, against spread out", times[2], times[1], 3)
	report_cost("100,000 heaped on one point, against spread out", times[3], times[1], 3)


## Each crowd's circles cover as much of the ground, unless it is `crowded`.
func time_sizes(least, most, crowded):
	var mean_square = (least * least + least * most + most * most) / 3.0
	var throng = add_crowd(100_000, true, SPACING if crowded else SPACING * sqrt(mean_square) / 8.0)
	var ids = throng.get_units()
	throng.set_unit_radius_many(ids, PackedFloat32Array(Array(ids).map(func(_id): return randf_range(least, most))))
	throng.separation = 1.0
	throng.chase_many(ids, add_target(Vector2(1e6, 3e5)))
	var timing = await time_throng(throng, 100_000, 15, 10)
	await clear()
	return timing.median


func bench_mixed_radii():
	var crowds = [[8.0, 8.0, false], [4.0, 32.0, false], [4.0, 32.0, true]]
	var times = await take_turns(crowds.map(func(crowd): return time_sizes.bindv(crowd)), 5)
	report_cost("100,000 chasing with radii from 4 to 32, against 8, with as much room", times[1], times[0], 2)
	report_cost("the same, in the area of the small ones, which they cover twice over", times[2], times[0])


func scan(spots: PackedVector2Array, center: Vector2, radius: float) -> PackedInt64Array:
	var found: PackedInt64Array = []
	var reach: float = (radius + 8.0) * (radius + 8.0)
	for at: int in spots.size():
		if center.distance_squared_to(spots[at]) <= reach:
			found.append(at)
	return found


func ask(throng: Throng2D, centers: PackedVector2Array) -> int:
	var found: int = 0
	for center: Vector2 in centers:
		found += throng.query_circle(center, 53.0).size()
	return found


func bench_queries():
	var throng = add_crowd(100_000, false)
	var spots = throng.get_unit_position_many(throng.get_units())
	var centers = square(1000, 9.0 * SPACING)
	require(absf(ask(throng, centers) / 1000.0 - 20.0) < 1.0, "a query finds about 20")
	require(scan(spots, centers[0], 53.0).size() == ask(throng, centers.slice(0, 1)), "both find the same")
	var step = func(): throng.advance(FRAME_DELTA)
	var kind = throng.get_unit_kind(throng.get_units()[0])
	var busy = func():
		for center in centers:
			throng.spawn(kind, center)
			throng.despawn_many(throng.damage_many(throng.query_circle(center, 53.0).slice(0, 1), 1.0))
	var timers = [
		func(): return time_call(scan.bind(spots, centers[0], 53.0), 3, 3).median,
		func(): return time_call(ask.bind(throng, centers), 3, 3).median / 1000.0,
		func(): return time_call(ask.bind(throng, centers.slice(0, 1)), 3, 3, step).median,
		func(): return time_call(ask.bind(throng, centers), 3, 3, step).median / 1000.0,
		func(): return time_call(busy, 3, 3).median / 1000.0,
	]
	var times = await take_turns(timers, 5)
	report_faster("a query that finds 20 of 100,000", times[1], times[0], 1000)
	report_faster("the same, as the only query after all have moved", times[2], times[0])
	report_faster("the same, among 1,000 after all have moved", times[3], times[0])
	report_faster("the same, with a spawn and a kill before each", times[4], times[0])


func time_armies():
	var throng = add_crowd(20_000, true)
	var ids = throng.get_units()
	throng.separation = 1.0
	throng.set_unit_position_many(ids.slice(0, 10_000), square(10_000))
	throng.set_unit_position_many(ids.slice(10_000), Transform2D(0.0, Vector2(20_000, 3000)) * square(10_000))
	throng.set_unit_team_many(ids.slice(10_000), 1)
	throng.engage_many(ids.slice(0, 10_000), 1 << 1)
	throng.engage_many(ids.slice(10_000), 1 << 0)
	var engaging = await time_throng(throng, 20_000, 30, 10)
	require(not throng.get_unit_target_many(ids).has(0), "every unit has a target")
	await clear()
	return engaging.median


func bench_armies():
	var times = await take_turns([time_armies, time_chasers.bind(20_000, Vector2.ZERO)], 5)
	report_cost("20,000 engaging from afar, against chasing", times[0], times[1])


func bench_snapshots():
	var throng = add_throng(100_000, false)
	await time_frames(1, 20)
	var bytes = throng.save_state()
	var timers = [
		func(): return (await time_frames(15, 2)).median,
		func(): return time_call(throng.save_state).median,
		func(): return time_call(func(): require(throng.load_state(bytes) == OK, "it loads")).median,
	]
	var times = await take_turns(timers, 5)
	report_cost("saving 100,000, against a plain frame", times[1], times[0])
	report_cost("loading 100,000, against a plain frame", times[2], times[0])
	report_figure("a snapshot of 100,000 walking", bytes.size() / 100_000.0, "bytes a unit")
