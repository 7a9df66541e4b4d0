extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

const ONCE = {"idle": [2, 10.0, false], "wave": [2, 10.0, false]}

var throng


func before_each():
	time_limit(30)
	throng = Kit.throng(self)


func test_each_signal_comes_once_per_name_with_ids_in_order():
	var ids = throng.spawn_many(Kit.art(ONCE), Kit.spots(3)) + throng.spawn_many(Kit.art(ONCE), Kit.spots(3))
	throng.play(ids[4], &"wave")
	var heard = []
	throng.animations_finished.connect(func(finished, animation): heard.append([animation, finished]))
	throng.advance(1.0)
	eq(heard, [[&"idle", ids.slice(0, 4) + ids.slice(5)], [&"wave", [ids[4]]]])


func test_a_handler_may_play_spawn_and_despawn():
	var art = Kit.art(ONCE)
	var ids = throng.spawn_many(art, Kit.spots(4))
	throng.play_many(ids.slice(2), &"wave")
	var heard = []
	var react = func(finished, animation):
		heard.append([animation, finished, throng.get_unit_frame_many(finished)])
		if heard.size() == 1:
			throng.play(finished[0], &"wave")
			throng.despawn_many([finished[1], ids[2]])
			throng.spawn_many(art, Kit.spots(5000))
	throng.animations_finished.connect(react)
	throng.advance(1.0)
	eq(heard, [[&"idle", ids.slice(0, 2), [1, 1]], [&"wave", ids.slice(2), [1, 1]]], "none is lost, and all can be read")
	eq([throng.get_unit_count(), throng.has_unit(ids[2]), throng.get_unit_frame(ids[0])], [5002, false, 0])
	throng.advance(1.0)
	eq(heard.slice(2).map(func(entry): return [entry[0], entry[1].size()]), [[&"wave", 1], [&"idle", 5000]])


func test_a_handler_may_clear():
	var art = Kit.art(ONCE)
	var old = throng.spawn(art, Vector2.ZERO)
	var restart = func(_ids, _animation):
		throng.clear()
		throng.spawn(art, Vector2.ONE)
	throng.animations_finished.connect(restart)
	throng.advance(1.0)
	eq([throng.has_unit(old), throng.get_unit_position_many(throng.get_units())], [false, [Vector2.ONE]])


func test_a_unit_that_the_step_ended_can_still_be_read():
	var id = throng.spawn(Kit.kind(Kit.FOUR, {"corpse_time": 0.0, "health": 0.0}), Vector2(3, 4))
	var heard = []
	throng.animations_finished.connect(func(ids, _animation): heard.append(throng.get_unit_position(ids[0])))
	throng.advance(0.5)
	eq([heard, throng.has_unit(id)], [[Vector2(3, 4)], false])


func test_a_nested_advance_is_refused():
	var id = throng.spawn(Kit.art({"idle": 4}), Vector2.ZERO)
	throng.animations_looped.connect(func(_ids, _animation): throng.advance(0.1))
	expect_error("Throng2D.advance: a step is still emitting")
	throng.advance(0.45)
	eq(throng.get_unit_frame(id), 0)


func test_a_nodes_handler_may_free_pool_and_add_nodes():
	var nodes = range(4).map(func(_index): return Kit.picture(ONCE, {"autoplay": "idle"}))
	var heard = []
	for index in 4:
		throng.add_child(nodes[index])
		nodes[index].animation_finished.connect(func(): heard.append(index))
	var react = func():
		nodes[0].queue_free()
		nodes[1].free()
		throng.remove_child(nodes[2])
		throng.add_child(Kit.unit())
	nodes[0].animation_finished.connect(react)
	throng.advance(1.0)
	await frames(2)
	eq([heard, throng.get_unit_count()], [[0, 2, 3], 2])
	nodes[2].free()


func test_a_nodes_handler_may_free_the_throng():
	for callback in [Throng2D.PROCESS_IDLE, Throng2D.PROCESS_PHYSICS]:
		var doomed = Kit.throng(self, {"process_callback": callback})
		doomed.spawn(Kit.art(ONCE), Vector2.ZERO)
		var heard = Kit.listen(doomed)
		var node = Kit.picture(ONCE, {"autoplay": "idle", "throng": doomed})
		add_child(node)
		node.animation_finished.connect(doomed.free, CONNECT_ONE_SHOT)
		await node.animation_finished
		eq([is_instance_valid(doomed), heard, node.throng, node.get_unit()], [false, [], null, 0])
		node.play(&"wave")
		await node.animation_finished
		eq(node.frame, 1, "it plays on by itself")


func test_the_step_comes_after_the_scenes_own_callbacks():
	throng.process_callback = Throng2D.PROCESS_IDLE
	var script = GDScript.new()
	script.source_code = "extends Node\nvar work\nfunc _process(_delta):\n\twork.call()\n"
	script.reload()
	var late = Kit.with(Node.new(), {"script": script, "process_priority": 1000})
	var nodes = [Kit.unit(), Kit.unit()]
	throng.add_child(nodes[0])
	add_child(nodes[1])
	var set_in = []
	var heard_in = []
	late.work = func():
		set_in.append(Engine.get_process_frames())
		nodes.map(func(node): node.velocity = Vector2.RIGHT)
	nodes.map(func(node): node.state_changed.connect(func(_from, _to): heard_in.append(Engine.get_process_frames())))
	add_child(late)
	await frames(3)
	eq(heard_in, [set_in[0], set_in[0]])
