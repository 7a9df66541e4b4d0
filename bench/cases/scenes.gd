extends ThrongBench
## The crowds that the benchmarks time: two kinds, all walking, spread over an area.

const SPEED := 4.0

var arts = [make_art(Color.GREEN), make_art(Color.GRAY)]
var kinds = arts.map(make_kind)


class Walkers:
	extends Node2D

	var sprites: Array[Node2D] = []
	var velocities: PackedVector2Array = []

	func _process(delta: float) -> void:
		for at: int in sprites.size():
			sprites[at].position += velocities[at] * delta


func make_art(color):
	var image = Image.create_empty(24, 4, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ThrongSheets.from_grid(
		ImageTexture.create_from_image(image), Vector2i(4, 4), {"move": {"first": 0, "count": 6}}
	)


## `settings` are properties of the controller.
func make_kind(art, settings = {}, events = []):
	var controller = AnimatorController.new()
	controller.name = "Walker"
	controller.random_start = true
	for property in settings:
		controller.set(property, settings[property])
	var body = ActiveAnimation.new()
	body.sprite_frames = art
	body.frame_events = events
	controller.add_child(body)
	body.owner = controller
	var kind = PackedScene.new()
	kind.pack(controller)
	controller.free()
	return kind


## `shown` is the share of the area that the view covers. All of it leaves room to walk without leaving the view.
func places(count, shown = 1.0):
	var area = Rect2(Vector2.ZERO, Vector2(VIEW_SIZE) / sqrt(shown)).grow(-24.0 if shown == 1.0 else 0.0)
	var spots = PackedVector2Array()
	for at in count:
		spots.append(area.position + area.size * Vector2(randf(), randf()))
	return spots


func headings(count):
	var velocities = PackedVector2Array()
	for at in count:
		velocities.append(Vector2.from_angle(randf() * TAU) * SPEED)
	return velocities


func add_sorted_root():
	seed(1)
	var root = Node2D.new()
	root.y_sort_enabled = true
	add_child(root)
	return root


func add_throng(count, sorted, shown = 1.0):
	var throng = Throng2D.new()
	throng.y_sort_enabled = sorted
	add_sorted_root().add_child(throng)
	for kind in kinds:
		throng.set_unit_velocity_many(throng.spawn_many(kind, places(count / 2, shown)), headings(count / 2))
	return throng


## With `batched`, they are ActiveAnimation nodes in a throng. Like the units, each has a phase of its own.
## Gives the node that moves them.
func add_nodes(count, sorted, batched = false):
	var walkers = Walkers.new()
	walkers.y_sort_enabled = sorted
	var parent = Throng2D.new() if batched else Node2D.new()
	parent.y_sort_enabled = sorted
	parent.add_child(walkers)
	add_sorted_root().add_child(parent)
	walkers.velocities = headings(count)
	for place in places(count):
		var sprite = ActiveAnimation.new() if batched else AnimatedSprite2D.new()
		sprite.sprite_frames = arts[walkers.sprites.size() * 2 / count]
		sprite.position = place
		sprite.play(&"move")
		sprite.set_frame_and_progress(randi() % 6, randf())
		walkers.sprites.append(sprite)
		walkers.add_child(sprite)
	return walkers


func add_props(parent, count):
	for place in places(count):
		var prop = Sprite2D.new()
		prop.texture = arts[0].get_frame_texture(&"move", 0)
		prop.position = place
		parent.add_child(prop)


## Two plain copies of 12 floats a unit.
func time_floor(count):
	var multimesh = RenderingServer.multimesh_create()
	RenderingServer.multimesh_allocate_data(multimesh, count, RenderingServer.MULTIMESH_TRANSFORM_2D, false, true)
	var floats = PackedFloat32Array()
	floats.resize(12 * count)
	floats.fill(1.0)
	var copy_twice = func():
		RenderingServer.multimesh_set_buffer(multimesh, floats)
		RenderingServer.multimesh_set_buffer(multimesh, floats)
	var timing = time_call(copy_twice, 41, 3)
	RenderingServer.free_rid(multimesh)
	return timing.median


func step_only(chosen, throngs):
	for throng in throngs:
		throng.process_callback = Throng2D.PROCESS_IDLE if throng == chosen else Throng2D.PROCESS_MANUAL


## Requires that about `drawn` units were uploaded in each of `count` frames, the last among them.
func require_uploads(throng, drawn, count):
	var stats = throng.get_stats()
	require(absf(stats.drawn - drawn) <= 0.1 * drawn, "about %d units are drawn, not %d" % [drawn, stats.drawn])
	require(stats.uploads >= count * stats.batches * 0.9, "every frame uploads")


func time_throng(throng, drawn, count = 120, warm_up = 20):
	var timing = await time_frames(count, warm_up)
	require_uploads(throng, drawn, count)
	return timing


## Takes the other `scenes` out of the tree, where they cost nothing and keep their memory.
func show_only(chosen, scenes):
	for scene in scenes:
		if scene != chosen and scene.is_inside_tree():
			remove_child(scene)
	if not chosen.is_inside_tree():
		add_child(chosen)


## Gives each child turns alone in the tree, of as many frames as `counts` says, and gives the median of each.
func time_children(counts, rounds = 7):
	var scenes = get_children()
	var times = await time_in_turn(scenes.map(func(scene): return show_only.bind(scene, scenes)), counts, rounds)
	for scene in scenes.slice(0, -1):
		add_child(scene)
	move_child(scenes.back(), -1)
	require(get_children() == scenes, "the children keep their order")
	await time_frames(1, 1)
	return times


## Times frames after each of the `setups` in turn, several times over, so that the machine's drift falls on all alike.
## `count` is for all of them, or an array with one for each. Gives the median of each.
func time_in_turn(setups, count = 30, rounds = 7):
	var time_setup = func(at):
		setups[at].call()
		return (await time_frames(count[at] if count is Array else count, 5)).median
	return await take_turns(range(setups.size()).map(func(at): return time_setup.bind(at)), rounds)


## Calls each of the `timers` in turn, `rounds` times over. Each gives a time, and this gives the median for each.
func take_turns(timers, rounds):
	var samples = timers.map(func(_timer): return [])
	for turn in rounds * timers.size():
		samples[turn % timers.size()].append(await timers[turn % timers.size()].call())
	return samples.map(func(each): return ThrongTiming.new(each).median)
