extends ThrongTest
## A call from another thread gives one error and does nothing. Notifications there are handled on the main thread.

const Kit = preload("../kit.gd")

var throng
var walker


class Mob:
	extends Node2D
	var work: Callable

	func _process(_delta):
		work.call(get_child(0))


func before_each():
	throng = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})
	walker = throng.spawn(Kit.art(), Vector2.ZERO)
	throng.set_unit_velocity(walker, Vector2(60, 0))


func _on_a_thread(work):
	var thread = Thread.new()
	thread.start(work)
	return thread.wait_to_finish()


func _check_that_the_throng_goes_on():
	var before = throng.get_unit_position(walker).x
	await frames(6)
	near(throng.get_unit_position(walker).x - before, 6.0, 0.01)


func _add_groups(parent, work):
	var art = Kit.art()
	var sprites = []
	for index in 3:
		var group = Kit.with(Node2D.new(), {"process_thread_group": Node.PROCESS_THREAD_GROUP_SUB_THREAD})
		for each in 30:
			var mob = Kit.with(Mob.new(), {"work": work})
			sprites.append(Kit.picture(art, {"autoplay": "idle"}))
			mob.add_child(sprites[-1])
			group.add_child(mob)
		parent.add_child(group)
	return sprites


func test_a_call_from_a_thread_gives_one_error_and_the_zero_of_its_type():
	var typed: Throng2D = throng
	for method in ["get_unit_count", "has_unit", "get_units", "despawn", "get_unit_health"]:
		expect_error("Throng2D.%s: it was called off the main thread" % method)
	var calls = func():
		for index in 100:
			typed.despawn(walker)
		return [typed.get_unit_count(), throng.has_unit(walker), throng.get_units(), typed.get_unit_health(1)]
	eq(_on_a_thread(calls), [0, false, PackedInt64Array(), 0.0])
	await _check_that_the_throng_goes_on()


func test_a_node_is_not_made_on_a_thread():
	expect_error("ActiveAnimation.new: it was called off the main thread")
	eq(_on_a_thread(func(): return ClassDB.instantiate("ActiveAnimation")), null)
	await _check_that_the_throng_goes_on()


func test_a_node_outside_the_tree_may_be_freed_on_a_thread():
	var unit = Kit.unit()
	var art = weakref(unit.get_child(0).sprite_frames)
	_on_a_thread(unit.free)
	await frames(2)
	eq([is_instance_valid(unit), art.get_ref()], [false, null])


func test_a_resource_may_be_edited_on_a_thread():
	var hurt = Kit.state(&"hurt")
	var unit = Kit.unit(Kit.FOUR, {"states": [hurt]})
	throng.add_child(unit)
	var art = unit.get_child(0).sprite_frames
	var edit = func():
		hurt.state = &"ouch"
		art.remove_frame(&"idle", 0)
	_on_a_thread(edit)
	unit.hold(&"ouch")
	await frames(1)
	eq(unit.get_state(), &"ouch")


func test_sub_thread_groups_that_drive_their_sprites_get_one_error():
	expect_error("ActiveAnimation.play: it was called off the main thread")
	var sprites = _add_groups(throng, func(sprite): sprite.play(&"move"))
	await frames(30)
	await _check_that_the_throng_goes_on()
	eq(sprites[0].animation, &"idle")
	for group in throng.get_children():
		group.process_thread_group = Node.PROCESS_THREAD_GROUP_INHERIT
	await frames(2)
	eq(sprites[0].animation, &"move")


func test_sub_thread_groups_may_move_tint_and_defer():
	var work = func(sprite):
		sprite.get_parent().position.x += 1.0
		sprite.modulate.a = 0.5
		sprite.call_deferred("play", &"move")
	var sprites = _add_groups(throng, work)
	await frames(10)
	eq(throng.get_stats().drawn, 91)
	eq(sprites[0].animation, &"move")
	near(throng.get_unit_position(sprites[0].get_unit()).x, 10.0, 1.0)


func test_lone_sprites_and_a_throng_play_inside_sub_thread_groups():
	var sprites = _add_groups(self, func(_sprite): pass)
	throng.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	await frames(9)
	check(sprites.all(func(sprite): return sprite.frame == 1))
	await _check_that_the_throng_goes_on()
