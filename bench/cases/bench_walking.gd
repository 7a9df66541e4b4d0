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
	var nodes = await time_frames(20, 3)
	await clear()
	var scripted = Scripted.new()
	scripted.spots = places(COUNT)
	scripted.velocities = headings(COUNT)
	add_child(scripted)
	var by_script = await time_frames(30, 3)
	await clear()
	var ours = await time_throng(add_throng(COUNT, false), COUNT, 240)
	report_faster("100,000 moving, beside nodes", ours.median, nodes.median, 150, "AnimatedSprite2D nodes")
	var title = "100,000 moving, beside a scripted MultiMesh"
	report_faster(title, ours.median, by_script.median, 20, "MultiMesh from GDScript")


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


## Each frame a random fiftieth is despawned, and as many are spawned and set walking.
func bench_churn():
	var throng = add_throng(COUNT, false)
	throng.cull_offscreen = false
	var steady = await time_throng(throng, COUNT, 240)
	var everyone = Array(throng.get_units())
	var spots = places(COUNT / 50)
	var velocities = headings(COUNT / 50)
	var samples = []
	for frame in 300:
		# Choosing the victims is the game's work, and is not timed.
		var seats = range(0, COUNT, 50).map(func(first): return first + randi() % 50)
		var doomed = PackedInt64Array(seats.map(func(seat): return everyone[seat]))
		var born = []
		var churn = func():
			throng.despawn_many(doomed)
			born.append(throng.spawn_many(kinds[frame % 2], spots))
			throng.set_unit_velocity_many(born[0], velocities)
		samples.append((await time_frames(1, 0, churn)).median)
		for at in seats.size():
			everyone[seats[at]] = born[0][at]
	require(throng.get_unit_count() == COUNT and throng.get_stats().drawn == COUNT, "the crowd keeps its size")
	var churning = ThrongTiming.new(samples.slice(100)).median
	report_cost("100,000 with 2% replaced each frame, against steady", churning, steady.median, 2)


func bench_small():
	add_nodes(100, false)
	var nodes = await time_frames(600, 60)
	await clear()
	var ours = await time_throng(add_throng(100, false), 100, 600, 60)
	report_faster("100 moving, beside nodes", ours.median, nodes.median, 1)
