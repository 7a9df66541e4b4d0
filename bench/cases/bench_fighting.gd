extends "scenes.gd"
## Shots, contact, ranked queries and engaging, with no window. Every unit is drawn, wherever it is.

## Units of radius 8 stand this far apart on average.
const SPACING := 24.0
const FOES := 1 << 1
const SHOT_SPEED := 400.0
const SHOT_RADIUS := 3.0
const TURN_RATE := 4.0
## A shot flies for this many frames, so that a twentieth of them are replaced in each.
const SHOT_FRAMES := 20
const MAX_HITS := 16

var foe_kind = make_kind(arts[0], {"team": 1, "health": 1e9})


## The same shots as a game would script them: moved by the throng, and steered and tested by its queries.
class ScriptedShots:
	extends RefCounted

	var throng: Throng2D
	var ids: PackedInt64Array
	var pierced: Dictionary[int, PackedInt64Array]
	var hits: int

	func update() -> void:
		var living: PackedInt64Array = throng.filter_units(ids, null)
		var kept: Dictionary[int, PackedInt64Array] = {}
		var spots: PackedVector2Array = throng.get_unit_position_many(living)
		var velocities: PackedVector2Array = throng.get_unit_velocity_many(living)
		var angles: PackedFloat32Array = []
		var victims: PackedInt64Array = []
		var spent: PackedInt64Array = []
		var most: float = TURN_RATE * FRAME_DELTA
		for at: int in living.size():
			var spot: Vector2 = spots[at]
			var velocity: Vector2 = velocities[at]
			var before: PackedInt64Array = pierced.get(living[at], PackedInt64Array())
			for victim: int in throng.query_segment(spot - velocity * FRAME_DELTA, spot, SHOT_RADIUS, FOES):
				if before.size() < MAX_HITS and not before.has(victim):
					before.append(victim)
					victims.append(victim)
			kept[living[at]] = before
			if before.size() == MAX_HITS:
				spent.append(living[at])
			var target: int = throng.query_nearest(spot, INF, FOES) if before.is_empty() else 0
			# It turns to the nearest that it has yet to hit.
			var reach: float = 1.5 * SPACING
			while target == 0:
				for other: int in throng.query_best(spot, reach, &"distance", FOES, before.size() + 1, true):
					if not before.has(other):
						target = other
						break
				reach *= 2.0
			velocity = velocity.rotated(clampf(velocity.angle_to(throng.get_unit_position(target) - spot), -most, most))
			velocities[at] = velocity
			angles.append(velocity.angle())
		throng.set_unit_velocity_many(living, velocities)
		throng.set_unit_rotation_many(living, angles)
		throng.damage_many(victims, 1.0)
		throng.despawn_many(spent)
		hits += victims.size()
		ids = living
		pierced = kept


func square(count, side):
	var spots = PackedVector2Array()
	for at in count:
		spots.append(Vector2(randf() - 0.5, randf() - 0.5) * side)
	return spots


func shot_velocities(count):
	return Transform2D(0.0, Vector2.ONE * SHOT_SPEED / SPEED, 0.0, Vector2.ZERO) * headings(count)


func make_shot(contact_values, settings = {}):
	var contact = ThrongContact.new() if contact_values else null
	for property in contact_values:
		contact.set(property, contact_values[property])
	var own = {"contact_profile": contact, "radius": SHOT_RADIUS, "mass": 0.0, "team": 2, "corpse_time": 0.0}
	return make_kind(arts[1], own.merged(settings))


func add_empty_throng(sorted):
	var throng = add_throng(0, sorted)
	throng.cull_offscreen = false
	return throng


## A far goal keeps the horde as dense as it is.
func chase_far_goal(throng, ids):
	var goal = Node2D.new()
	goal.position = Vector2(1e6, 3e5)
	add_child(goal)
	throng.separation = 1.0
	throng.chase_many(ids, goal)


## A frame of a sorted horde that chases. `shots` is "none", "contact" or "script"; a tenth as many are in flight.
func time_horde(count, shots):
	var throng = add_empty_throng(true)
	var side = sqrt(count) * SPACING
	var horde = throng.spawn_many(foe_kind, square(count, side))
	chase_far_goal(throng, horde)
	var homing = {"teams": FOES, "max_hits": MAX_HITS, "turn_rate": TURN_RATE, "rotate_to_velocity": true}
	var kind = make_shot(homing if shots == "contact" else {}, {"lifetime": (SHOT_FRAMES + 0.5) * FRAME_DELTA})
	var volley = count / 10 / SHOT_FRAMES
	var aims = {}
	var aim = func():
		aims.merge({"spots": square(volley, side * 0.9), "velocities": shot_velocities(volley)}, true)
	var scripted = ScriptedShots.new()
	scripted.throng = throng
	var shoot = func():
		if shots == "script":
			scripted.update()
			scripted.ids.append_array(throng.fire_many(kind, aims.spots, aims.velocities))
		elif shots == "contact":
			throng.fire_many(kind, aims.spots, aims.velocities)
	throng.set_unit_health_many(horde, 1e6)
	var timing = await time_frames(20, SHOT_FRAMES + 2, shoot, aim)
	if shots != "none":
		require(absf(throng.get_unit_count() - 1.1 * count) < 0.01 * count, "a tenth as many shots are in flight")
		require(throng.get_unit_health_many(horde).count(1e6) < 0.7 * count, "the shots hit much of the horde")
	await clear()
	return timing.median


func bench_homing_shots():
	var timers = ["contact", "none", "script"].map(func(shots): return time_horde.bind(20_000, shots))
	var times = await take_turns(timers + [time_horde.bind(200_000, "contact")], 5)
	report_cost("20,000 chasers and 2,000 homing, piercing shots, against the horde alone", times[0], times[1], 2)
	report_faster("the same, against those shots by queries from GDScript", times[0], times[2], 5)
	report_cost("200,000 chasers and 20,000 such shots, against a tenth of each", times[3], times[0], 13)


func time_contact_shots(side):
	var throng = add_empty_throng(false)
	throng.spawn_many(foe_kind, square(1000, side))
	var hits = [0]
	throng.units_hit.connect(func(sources, _targets, _amounts): hits[0] += sources.size())
	throng.fire_many(make_shot({"teams": FOES}), square(20_000, side), shot_velocities(20_000))
	var timing = await time_frames(8, 4)
	require(hits[0] > 1000, "the shots hit")
	await clear()
	return timing.median


func add_area(parent, shape, spot):
	var area = Area2D.new()
	area.position = spot
	area.shape_owner_add_shape(area.create_shape_owner(area), shape)
	parent.add_child(area)
	return area


## Shots watch for enemies only, and one script moves them all. They have no sprites, which spares the baseline.
func time_area_shots(side):
	var walkers = Walkers.new()
	add_sorted_root().add_child(walkers)
	var shapes = [CircleShape2D.new(), CircleShape2D.new()]
	shapes[0].radius = 8.0
	shapes[1].radius = SHOT_RADIUS
	for spot in square(1000, side):
		add_area(walkers, shapes[0], spot).collision_mask = 0
	var hits = [0]
	var count_hit = func(_enemy): hits[0] += 1
	for spot in square(20_000, side):
		var shot = add_area(walkers, shapes[1], spot)
		shot.collision_layer = 0
		shot.area_entered.connect(count_hit)
		walkers.sprites.append(shot)
	walkers.velocities = shot_velocities(20_000)
	var timing = await time_frames(8, 4)
	require(hits[0] > 1000, "the areas hit")
	await clear()
	return timing.median


func bench_plain_shots():
	var times = await take_turns([time_contact_shots.bind(3000.0), time_area_shots.bind(3000.0)], 3)
	report_faster("20,000 shots among 1,000 enemies, against an Area2D for each", times[0], times[1], 50)


func choose_natively(throng: Throng2D, centers: PackedVector2Array, radius: float) -> PackedInt64Array:
	var chosen: PackedInt64Array = []
	for center: Vector2 in centers:
		chosen.append(throng.query_best(center, radius, &"health")[0])
	return chosen


func choose_in_script(throng: Throng2D, centers: PackedVector2Array, radius: float) -> PackedInt64Array:
	var chosen: PackedInt64Array = []
	for center: Vector2 in centers:
		var ids: PackedInt64Array = throng.query_circle(center, radius)
		var healths: PackedFloat32Array = throng.get_unit_health_many(ids)
		var best: int = 0
		for at: int in ids.size():
			if healths[at] > healths[best]:
				best = at
		chosen.append(ids[best])
	return chosen


func choose_unit_by_unit(throng: Throng2D, centers: PackedVector2Array, radius: float) -> PackedInt64Array:
	var chosen: PackedInt64Array = []
	for center: Vector2 in centers:
		var best: int = 0
		var most: float = -INF
		for id: int in throng.query_circle(center, radius):
			var health: float = throng.get_unit_health(id)
			if health > most:
				best = id
				most = health
		chosen.append(best)
	return chosen


func bench_query_best():
	var throng = add_empty_throng(false)
	var side = sqrt(10_000) * SPACING
	var ids = throng.spawn_many(foe_kind, square(10_000, side))
	throng.set_unit_health_many(ids, Array(ids).map(func(_id): return randf_range(1.0, 100.0)))
	var radius = sqrt(250 / PI) * SPACING - 8.0
	var centers = square(200, side - 3.0 * radius)
	var ways = [choose_natively, choose_unit_by_unit, choose_in_script]
	ways = ways.map(func(way): return way.bind(throng, centers, radius))
	require(absf(throng.query_circle(Vector2.ZERO, radius).size() - 250) < 40, "a query finds about 250")
	require(ways.all(func(way): return way.call() == ways[0].call()), "all choose the same")
	var times = await take_turns(ways.map(func(way): return func(): return time_call(way, 7).median), 7)
	report_faster("200 query_best calls, each among 250, against get_unit_health in a loop", times[0], times[1], 20)
	report_faster("the same, against a loop over get_unit_health_many", times[0], times[2], 20)


## 20,000 units inside a ring of 20,000 more. They engage the ring, or else chase a node.
func time_siege(engages):
	var throng = add_empty_throng(true)
	var side = sqrt(20_000 * 300.0)
	var inner = throng.spawn_many(kinds[1], square(20_000, side))
	var ring = PackedVector2Array()
	for at in 20_000:
		ring.append(Vector2.from_angle(randf() * TAU) * (side * 3.0 + randf() * 30.0))
	throng.spawn_many(foe_kind, ring)
	chase_far_goal(throng, [] if engages else inner)
	throng.engage_many(inner, FOES if engages else 0)
	var timing = await time_frames(20, 5)
	require(throng.get_unit_target_many(inner).has(0) != engages, "those that engage have targets")
	await clear()
	return timing.median


func bench_siege():
	var times = await take_turns([time_siege.bind(true), time_siege.bind(false)], 5)
	report_cost("20,000 engaging a ring round them, against chasing", times[0], times[1], 5)
