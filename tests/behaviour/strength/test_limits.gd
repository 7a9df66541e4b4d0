extends ThrongTest
## Each limit refuses with one error, and leaves the throng as it was. On Linux, all of it runs under a cap on memory.

const Kit = preload("../kit.gd")
const Memory = preload("process_memory.gd")
const UNITS = 1 << 23

var throng
var first


func before_each():
	throng = Kit.throng(self)
	first = throng.spawn(Kit.kind(), Vector2.ONE)
	await frames(2)
	eq(Memory.cap(400), OS.get_name() == "Linux", "the cap is on")


func after_each():
	await frames(3)
	Memory.uncap()
	eq(throng.get_unit_position(first), Vector2.ONE)
	check(throng.get_stats().drawn >= 1)


func test_too_many_units_are_refused():
	expect_error("a throng holds 8388608 at most", 2)
	eq(throng.spawn_many(Kit.kind(), _spots(UNITS + 1)), [])
	eq(throng.spawn_many(Kit.kind(), _spots(UNITS)), [])
	eq(throng.get_unit_count(), 1)


func test_a_crowd_that_memory_cannot_hold_is_refused():
	if OS.get_name() == "Linux":
		expect_error("no memory")
		eq(throng.spawn_many(Kit.kind(), _spots(UNITS - 1)), [])
	eq(throng.spawn_many(Kit.kind(), _spots(100_000)).size(), 100_000)


func test_spawning_until_memory_runs_out_ends_in_a_refusal_and_the_game_goes_on():
	var kind = Kit.kind()
	var spots = Kit.spots(20_000)
	throng.y_sort_enabled = true
	while not throng.spawn_many(kind, spots).is_empty():
		pass
	var errors = take_errors()
	check(errors.size() == 1 and ("no memory" in errors[0] or "at most" in errors[0]), str(errors))
	check(throng.get_unit_count() > 500_000, "%d units" % throng.get_unit_count())
	throng.advance(0.1)
	await frames(2)
	eq(throng.get_stats().drawn, throng.get_unit_count())


func test_too_many_kinds_are_refused():
	for kind in 4095:
		throng.spawn(SpriteFrames.new(), Vector2.ZERO)
	expect_error("4096 kinds at most")
	eq(throng.spawn(SpriteFrames.new(), Vector2.ZERO), 0)
	eq(throng.get_unit_count(), 4096)


func test_too_many_frames_or_clips_are_refused():
	expect_error("65536 at most")
	throng.spawn(Kit.art({"idle": 65_537}), Vector2.ZERO)
	var clips = SpriteFrames.new()
	for clip in 8192:
		clips.add_animation(str(clip))
	expect_error("8192 at most")
	throng.spawn(clips, Vector2.ZERO)


func test_too_many_layers_or_states_are_refused():
	var unit = Kit.unit()
	for layer in 64:
		unit.add_child(Kit.picture(unit.get_child(0).sprite_frames), true)
	expect_error("a unit has 64 at most")
	eq(throng.spawn(Kit.pack(unit), Vector2.ZERO), 0)
	var states = range(61).map(func(number): return Kit.state(StringName(str(number))))
	expect_error("a controller has 64 at most")
	eq(throng.spawn(Kit.kind(Kit.FOUR, {"states": states}), Vector2.ZERO), 0)


func test_art_too_large_to_copy_is_drawn_from_its_own_textures():
	var art = SpriteFrames.new()
	for frame in 4:
		var image = Image.create_empty(9000, 9000, false, Image.FORMAT_DXT1)
		art.add_frame(&"default", ImageTexture.create_from_image(image))
	throng.spawn(art, Vector2.ZERO)
	await frames(3)
	eq(throng.get_stats().drawn, 2)


func test_memory_comes_back_after_clear():
	var spots = Kit.spots(1_000_000)
	var before = Memory.read()
	throng.y_sort_enabled = true
	throng.spawn_many(Kit.kind(), spots)
	await frames(2)
	var taken = Memory.read() - before
	throng.clear()
	await frames(2)
	check(Memory.read() - before <= taken / 10.0, "%d of %d megabytes are still held" % [Memory.read() - before, taken])
	first = throng.spawn(Kit.kind(), Vector2.ONE)


func _spots(count):
	var spots = PackedVector2Array()
	spots.resize(count)
	return spots
