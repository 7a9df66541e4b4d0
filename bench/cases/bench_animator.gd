extends "scenes.gd"
## Batched nodes beside the engine's own, and what a full animator costs. No window.

const WAYS = ["n", "ne", "e", "se", "s", "sw", "w", "nw"]


func bench_nodes():
	var crowds = [add_nodes(20_000, false), add_nodes(20_000, false, true)]
	for moving in [false, true]:
		crowds.map(func(walkers): walkers.set_process(moving))
		var times = await time_children([12, 12], 9)
		require(crowds[1].get_parent().get_stats().drawn == 20_000, "all are drawn")
		require(crowds.all(func(walkers): return walkers.is_processing() == moving), "they move only when they should")
		var title = "moved by a script, beside the same" if moving else "still, beside AnimatedSprite2D"
		report_faster("20,000 batched nodes, " + title, times[1], times[0], 1 if moving else 3)


func bench_nodes_with_no_throng():
	var walkers = add_nodes(2000, false)
	walkers.set_process(false)
	var engine = await time_frames(60, 10)
	await clear()
	for place in places(2000):
		var sprite = ActiveAnimation.new()
		sprite.sprite_frames = arts[0]
		sprite.position = place
		sprite.play(&"move")
		sprite.set_frame_and_progress(randi() % 6, randf())
		add_child(sprite)
	var ours = await time_frames(60, 10)
	report_cost("2,000 nodes with no throng, against AnimatedSprite2D", ours.median, engine.median)


## Six states in eight directions, with a footstep in each pass of the walk.
func make_full_kind():
	var clips = {}
	for state in ["idle", "move", "attack", "death", "hurt", "cast"]:
		for way in WAYS:
			clips["%s_%s" % [state, way]] = {"first": 6 * clips.size(), "count": 6}
	var texture = ImageTexture.create_from_image(Image.create_empty(24, 4 * clips.size(), false, Image.FORMAT_RGBA8))
	var states = [AnimatorState.new(), AnimatorState.new()]
	states[0].state = &"hurt"
	states[1].state = &"cast"
	var footstep = AnimatorEvent.new()
	footstep.animation = &"move"
	footstep.frame = 2
	footstep.event = &"footstep"
	return make_kind(ThrongSheets.from_grid(texture, Vector2i(4, 4), clips), states, [footstep])


func bench_full_animator():
	var plain = add_throng(100_000, false)
	kinds = [make_full_kind(), make_full_kind()]
	var full = add_throng(100_000, false)
	var heard = [0]
	full.frame_events_reached.connect(func(ids, _event): heard[0] += ids.size())
	var times = await time_in_turn([plain, full].map(func(chosen): return step_only.bind(chosen, [plain, full])))
	require(heard[0] > 500_000 and full.get_stats().drawn == 100_000, "all are drawn, and their footsteps heard")
	report_cost("100,000 with 8 directions, 6 states and a connected event, against plain", times[1], times[0], 1.5)
