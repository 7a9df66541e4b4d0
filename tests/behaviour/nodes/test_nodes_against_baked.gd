extends ThrongTest
## Drives one scene as nodes, through their own members, and baked, through ids. Frames, states and events must agree.

const Kit = preload("res://behaviour/kit.gd")
const UNITS = 12
const STATES = [&"attack", &"hurt", &"frozen", &"cast"]

var random = RandomNumberGenerator.new()


func pick(list):
	return list[random.randi() % list.size()]


func random_layer(index):
	var clips = {}
	for action in ["idle", "walk", "attack", "death", "hurt", "cast"]:
		var ways = pick([[""], [""], [], ["_side", "_up", "_down"], ["_e", "_se", "_s", "_ne", "_n", "_w"]])
		for way in ways if action != "cast" else [""]:
			var durations = range(random.randi_range(1, 5)).map(func(_frame): return pick([1.0, 1.0, 0.4, 2.5]))
			clips[action + way] = [durations, random.randf_range(4, 20), random.randf() < 0.7]
	var events = range(4).map(func(at): return Kit.event(pick([&"walk", &"attack", &"cast"]), at, pick([&"x", &"y"])))
	var properties = {
		"name": "Layer%d" % index,
		"frame_events": events,
		"faces_left": random.randf() < 0.3,
		"can_flip": random.randf() < 0.8,
		"flip_h": random.randf() < 0.2,
		"follows_state": index == 0 or random.randf() < 0.6,
		"autoplay": pick(["", "", "cast"]),
		"speed_scale": pick([1.0, 1.0, 1.5]),
		"unflipped_animations": pick([[], [&"attack"]]),
	}
	return Kit.picture(clips, properties)


func random_kind():
	var controller = AnimatorController.new()
	controller.states = [
		Kit.state(&"hurt", {"can_move": false, "playback": pick([0, 1, 2])}),
		Kit.state(&"frozen", {"priority": 60, "playback": AnimatorState.PLAYBACK_FREEZE}),
		Kit.state(&"cast", {"priority": pick([5, 30]), "play_to_end": true}),
	]
	for index in random.randi_range(1, 3):
		controller.add_child(random_layer(index))
	return Kit.pack(controller)


func drive(node, baked, id):
	var way = Vector2.from_angle(random.randf() * TAU) * pick([0.0, 30.0])
	var state = pick(STATES)
	match random.randi() % 8:
		0, 1:
			node.velocity = way
			baked.set_unit_velocity(id, way)
		2:
			node.facing = way
			baked.set_unit_facing(id, way)
		3:
			node.health = pick([0.0, 1.0, 1.0, 1.0])
			baked.set_unit_health(id, node.health)
		4:
			var arguments = [state, random.randf() < 0.5, pick([INF, 0.3])]
			node.callv(&"hold", arguments)
			baked.callv(&"hold", [id] + arguments)
		5:
			node.trigger(state)
			baked.trigger(id, state)
		6:
			node.get_children().filter(func(layer): return layer.follows_state).map(func(layer): layer.play(&"cast"))
			baked.play(id, &"cast")
		7:
			var frame = random.randi_range(0, 4)
			node.get_children().filter(func(layer): return layer.follows_state).map(func(layer): layer.frame = frame)
			baked.set_unit_frame(id, frame)


func seen(throng, id, heard):
	var told = Kit.drain(heard)
	told.sort()
	return [
		throng.get_unit_state(id),
		throng.get_unit_animation(id),
		throng.get_unit_frame(id),
		throng.get_unit_flip_h(id),
		told
	]


func test_a_scene_behaves_the_same_as_nodes_and_baked():
	random.seed = 7
	var events = 0
	for scene in 25:
		var kind = random_kind()
		var with_nodes = Kit.throng(self)
		var baked = Kit.throng(self)
		var ids = baked.spawn_many(kind, Kit.spots(UNITS))
		var nodes = range(UNITS).map(func(_index): return kind.instantiate())
		nodes.map(with_nodes.add_child)
		var heard_nodes = nodes.map(func(node): return Kit.listen(with_nodes, node.get_unit()))
		var heard_baked = Array(ids).map(func(id): return Kit.listen(baked, id))
		for step in 60:
			for index in UNITS:
				while random.randf() < 0.3:
					drive(nodes[index], baked, ids[index])
			var delta = pick([0.016, 0.05, 0.11, 0.9]) * random.randf()
			with_nodes.advance(delta)
			baked.advance(delta)
			for index in UNITS:
				events += heard_baked[index].size()
				var as_node = seen(with_nodes, nodes[index].get_unit(), heard_nodes[index])
				if not eq(seen(baked, ids[index], heard_baked[index]), as_node, "scene %d, step %d" % [scene, step]):
					return
		with_nodes.free()
		baked.free()
	check(events > 5000, "only %d events were compared" % events)
