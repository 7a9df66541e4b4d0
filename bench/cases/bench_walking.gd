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
	var times = await time_children(12)
	require_uploads(throng, COUNT, 7 * 12)
	report_faster("100,000 moving, beside nodes", times[2], times[0], 200, "AnimatedSprite2D nodes")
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
	var throng = add_throng(0, false)
	var time_nodes = func():
		var timing = time_call(add_sprites, 1, 0)
		var sprites = parent.get_children()
		sprites.reverse()
		for sprite in sprites:
			sprite.free()
		return timing.median
	var time_units = func(): return time_call(throng.spawn_many.bind(kinds[0], spots), 1, 0, throng.clear).median
	var times = await take_turns([time_nodes, time_units], 5)
	require(throng.get_unit_count() == COUNT, "all were spawned")
	report_faster("spawning 100,000, beside nodes", times[1], times[0], 50)


## Each frame a random fiftieth is despawned, and as many are spawned and set walking.
func bench_churn():
	var throngs = [add_throng(COUNT, false), add_throng(COUNT, false)]
	var throng = throngs[1]
	var everyone = throng.get_units()
	var spots = places(COUNT / 50)
	var velocities = headings(COUNT / 50)
	var victims = everyone.slice(0, COUNT / 50)
	var chosen = victims.duplicate()
	var born = [null]
	# Choosing the victims is the game's work, and is not timed.
	var choose = func():
		for at: int in chosen.size():
			if born[0] != null:
				everyone[chosen[at]] = born[0][at]
			chosen[at] = 50 * at + randi() % 50
			victims[at] = everyone[chosen[at]]
	var churn = func():
		throng.despawn_many(victims)
		born[0] = throng.spawn_many(kinds[Engine.get_process_frames() % 2], spots)
		throng.set_unit_velocity_many(born[0], velocities)
	var time_one = func(stepped, each_frame, prepare):
		step_only(stepped, throngs)
		return (await time_frames(50, 5, each_frame, prepare)).median
	var steady = time_one.bind(throngs[0], Callable(), Callable())
	var times = await take_turns([steady, time_one.bind(throng, churn, choose)], 7)
	require(throng.get_unit_count() == COUNT and throng.get_stats().drawn == COUNT, "the crowd keeps its size")
	report_cost("100,000 with 2% replaced each frame, against steady", times[1], times[0])


func bench_small():
	add_nodes(100, false)
	var throng = add_throng(100, false)
	var times = await time_children(200)
	require_uploads(throng, 100, 7 * 200)
	report_faster("100 moving, beside nodes", times[1], times[0], 1)
