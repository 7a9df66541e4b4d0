extends ThrongTest
## THRONG_SEEDS sets how many seeds are tried.

const Monkey = preload("monkey.gd")


func test_no_sequence_of_calls_breaks_a_throng():
	allow_errors()
	var seeds = maxi(OS.get_environment("THRONG_SEEDS").to_int(), 12)
	var called = {}
	for number in seeds:
		time_limit(120)
		var monkey = Monkey.new()
		monkey.rng.seed = number
		get_tree().physics_interpolation = number % 3 == 0
		add_child(monkey)
		var sound = await _play(monkey)
		called.merge(monkey.called)
		monkey.free()
		if not check(sound, "seed %d" % number):
			return
	for type in Monkey.CLASSES:
		for method in Monkey.public_methods(type):
			check(called.has("%s.%s" % [type, method.name]), "%s.%s was called" % [type, method.name])


func _play(monkey):
	for turn in 1500:
		monkey.act()
		monkey.restock()
		if not monkey.throngs.all(_is_sound.bind(monkey.trail)):
			return false
		if turn % 10 == 0:
			await frames(1)
			monkey.restock()
		if turn % 100 == 99 and not await _settles(monkey):
			return false
	return true


func _is_sound(throng, trail):
	var ids = throng.get_units()
	var distinct = {}
	for id in ids:
		distinct[id] = true
	var places = Array(throng.get_unit_position_many(Array(ids).filter(func(id): return id < 1 << 52)))
	return (
		eq(distinct.size(), throng.get_unit_count(), str(trail))
		and eq(throng.filter_units(ids, null), ids, str(trail))
		and check(places.all(func(place): return place.is_finite()), "finite places after %s" % [trail])
		and check(Array(throng.get_unit_frame_many(ids)).all(func(frame): return frame >= 0), str(trail))
	)


## Left alone, it logs nothing more; and each throng's snapshot passes the reader, which checks every value.
func _settles(monkey):
	monkey.quiet = true
	await frames(3)
	take_errors()
	await frames(3)
	var settled = eq(take_errors(), [], "nothing repeats after %s" % [monkey.trail])
	monkey.restock()
	for throng in monkey.throngs:
		settled = eq(throng.load_state(throng.save_state()), OK, str(take_errors())) and settled
	monkey.quiet = false
	return settled
