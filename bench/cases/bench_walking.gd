extends "scenes.gd"
## The main job, with no window: units that all move under a controller, and are all uploaded.

const COUNT := 100_000


## The usual way to batch by hand: typed, in packed arrays, and one upload that changes only what it must.
class Scripted:
	extends MultiMeshInstance2D

	var spots: PackedVector2Array
	var velocities: PackedVector2Array
	var clocks: PackedFloat32Array
	var floats: PackedFloat32Array

	func _ready() -> void:
		clocks.resize(spots.size())
		floats.resize(12 * spots.size())
		for at: int in spots.size():
			floats[12 * at] = 1.0
			floats[12 * at + 5] = 1.0
		multimesh = MultiMesh.new()
		multimesh.use_custom_data = true
		multimesh.instance_count = spots.size()

	func _process(delta: float) -> void:
		var into: int = 0
		for at: int in spots.size():
			var velocity: Vector2 = velocities[at]
			var spot: Vector2 = spots[at] + velocity * delta
			var clock: float = clocks[at] + delta
			spots[at] = spot
			clocks[at] = clock
			floats[into + 3] = spot.x
			floats[into + 7] = spot.y
			floats[into + 8] = int(clock * 10.0) % 6
			floats[into + 9] = 1.0 if velocity.x < 0.0 else 0.0
			into += 12
		multimesh.buffer = floats


func bench_walking():
	add_nodes(COUNT, false)
	var scripted = Scripted.new()
	scripted.spots = places(COUNT)
	scripted.velocities = headings(COUNT)
	add_child(scripted)
	var throng = add_throng(COUNT, false)
	var times = await time_children([5, 10, 40])
	require_uploads(throng, COUNT, 7 * 40)
	await clear()
	report_faster("100,000 moving, beside nodes", times[2], times[0], 150, "AnimatedSprite2D nodes")
	report_cost("100,000 moving, against the floor", times[2], time_floor(COUNT))
	var title = "100,000 moving, beside a scripted MultiMesh"
	report_faster(title, times[2], times[1], 20, "MultiMesh from GDScript")


func bench_spawning():
	var spots = places(COUNT)
	var parent = Node2D.new()
	add_child(parent)
	var add_sprites = func():
		for spot: Vector2 in spots:
			var sprite: AnimatedSprite2D = AnimatedSprite2D.new()
			sprite.sprite_frames = arts[0]
			sprite.position = spot
			sprite.play(&"move")
			parent.add_child(sprite)
	var nodes = time_call(add_sprites, 1, 0)
	await clear()
	var throng = add_throng(0, false)
	var ours = time_call(throng.spawn_many.bind(kinds[0], spots), 9, 0, throng.clear)
	require(throng.get_unit_count() == COUNT, "all were spawned")
	report_faster("spawning 100,000, beside nodes", ours.median, nodes.median, 50)


## Each frame a random fiftieth is despawned, and as many are spawned and set walking. A steady crowd takes turns with
## it, so that the machine's drift falls on both alike.
func bench_churn():
	var throngs = [add_throng(COUNT, false), add_throng(COUNT, false)]
	var throng = throngs[1]
	var everyone = throng.get_units()
	var spots = places(COUNT / 50)
	var velocities = headings(COUNT / 50)
	var doomed = everyone.slice(0, COUNT / 50)
	var seats = doomed.duplicate()
	var born = [null]
	var churn = func():
		throng.despawn_many(doomed)
		born[0] = throng.spawn_many(kinds[Engine.get_process_frames() % 2], spots)
		throng.set_unit_velocity_many(born[0], velocities)
	var samples = [[], []]
	for turn in 8:
		step_only(throngs[0], throngs)
		samples[0].append((await time_frames(50, 5)).median)
		step_only(throng, throngs)
		for frame in 50:
			# Choosing the victims is the game's work, and is not timed.
			for at: int in seats.size():
				seats[at] = 50 * at + randi() % 50
				doomed[at] = everyone[seats[at]]
			var start = Time.get_ticks_usec()
			churn.call()
			await get_tree().process_frame
			samples[1].append((Time.get_ticks_usec() - start) / 1000.0)
			for at: int in seats.size():
				everyone[seats[at]] = born[0][at]
	require(throng.get_unit_count() == COUNT and throng.get_stats().drawn == COUNT, "the crowd keeps its size")
	var churning = ThrongTiming.new(samples[1].slice(100)).median
	var steady = ThrongTiming.new(samples[0].slice(2)).median
	report_cost("100,000 with 2% replaced each frame, against steady", churning, steady, 2)


func bench_small():
	add_nodes(100, false)
	var nodes = await time_frames(600, 60)
	await clear()
	var ours = await time_throng(add_throng(100, false), 100, 600, 60)
	report_faster("100 moving, beside nodes", ours.median, nodes.median, 1)
