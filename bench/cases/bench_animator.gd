extends "scenes.gd"
## What a full animator costs. No window.

const WAYS = ["n", "ne", "e", "se", "s", "sw", "w", "nw"]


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
	return make_kind(ThrongSheets.from_grid(texture, Vector2i(4, 4), clips), {"states": states}, [footstep])


## Each frame a tenth of both crowds turns. In the full one, a hundredth also starts to attack, flinch or cast.
func bench_full_animator():
	var plain = add_throng(100_000, false)
	kinds = [make_full_kind(), make_full_kind()]
	var full = add_throng(100_000, false)
	var heard = [0, 0]
	full.frame_events_reached.connect(func(ids, _event): heard[0] += ids.size())
	full.states_entered.connect(func(ids, _state): heard[1] += ids.size())
	var ways = range(11).map(func(_set): return headings(10_000))
	var time_one = func(throng):
		var ids = Array(throng.get_units())
		ids.shuffle()
		var everyone = PackedInt64Array(ids)
		var act = func():
			var frame = Engine.get_process_frames()
			throng.set_unit_velocity_many(everyone.slice(frame % 10 * 10_000, (frame % 10 + 1) * 10_000), ways[frame % 11])
			if throng == full:
				var actors = everyone.slice(frame % 100 * 1000, (frame % 100 + 1) * 1000)
				throng.trigger_many(actors, [&"attack", &"hurt", &"cast"][frame % 3])
		step_only(throng, [plain, full])
		return (await time_frames(30, 20, act)).median
	var times = await take_turns([time_one.bind(plain), time_one.bind(full)], 7)
	require(heard[0] > 200_000 and heard[1] > 300_000, "footsteps and changes of state are heard, not %s" % [heard])
	require(full.get_stats().drawn == 100_000, "all are drawn")
	report_cost("100,000 turning, with 8 directions, 6 changing states and events, against plain", times[1], times[0])
