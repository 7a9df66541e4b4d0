extends ThrongTest
## Most tests here run on a picture by itself and on a batched one.

const Kit = preload("res://behaviour/kit.gd")

var parents


func before_each():
	time_limit(30)
	parents = [self, Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})]


func playing(parent, properties = {}):
	var node = Kit.picture({"run": [600, 60.0, true], "wave": [3, 30.0, false]}, {"autoplay": "run"})
	parent.add_child(Kit.with(node, properties))
	return node


func frames_played(node, count):
	var before = node.frame
	await frames(count)
	return node.frame - before


func test_it_has_all_of_the_engines_members():
	for property in ClassDB.class_get_property_list(&"AnimatedSprite2D", true):
		if property.usage & PROPERTY_USAGE_GROUP == 0:
			var ours = ClassDB.class_get_property_default_value(&"ActiveAnimation", property.name)
			eq(ours, ClassDB.class_get_property_default_value(&"AnimatedSprite2D", property.name), property.name)
	for method in ClassDB.class_get_method_list(&"AnimatedSprite2D", true):
		var count = ClassDB.class_get_method_argument_count(&"AnimatedSprite2D", method.name)
		check(ClassDB.class_has_method(&"ActiveAnimation", method.name), method.name)
		eq(ClassDB.class_get_method_argument_count(&"ActiveAnimation", method.name), count, method.name)
	for entry in ClassDB.class_get_signal_list(&"AnimatedSprite2D", true):
		check(ClassDB.class_has_signal(&"ActiveAnimation", entry.name), entry.name)


func test_properties_survive_a_scene_and_duplicate():
	var values = {
		"animation": &"wave",
		"frame": 2,
		"frame_progress": 0.25,
		"speed_scale": -2.0,
		"centered": false,
		"offset": Vector2(1, 2),
		"flip_h": true,
		"flip_v": true,
		"can_flip": false,
		"faces_left": true,
		"follows_state": false,
		"unflipped_animations": [&"run"],
		"frame_events": [Kit.event(&"run", 1, &"step")],
	}
	for parent in parents:
		var node = playing(parent, values.merged({"autoplay": ""}))
		var scene = PackedScene.new()
		scene.pack(node)
		for copy in [node.duplicate(), scene.instantiate()]:
			parent.add_child(copy)
			for property in values:
				eq(copy.get(property), values[property], property)
			copy.frame = 0
			copy.frame_events.clear()
			eq([node.frame, node.frame_events.size()], [2, 1], "the copy is a unit of its own")


func test_awaiting_the_finish():
	for parent in parents:
		var node = playing(parent)
		node.play(&"wave")
		await node.animation_finished
		eq([node.frame, node.is_playing(), node.frame_progress], [2, false, 1.0])


func test_a_script_that_extends_it_keeps_its_callbacks():
	var script = GDScript.new()
	script.source_code = "extends ActiveAnimation\nvar calls = 0\n"
	script.source_code += "func _process(_delta):\n\tcalls += 1\n\tset_process(false)\n"
	script.reload()
	for parent in parents:
		var node = playing(parent, {"script": script})
		await frames(2)
		eq([await frames_played(node, 10), node.calls], [10, 1])


func test_tweens_and_animation_tracks_drive_it():
	var animation = Animation.new()
	animation.length = 0.1
	for track in [[".:animation", &"wave"], [".:frame", 2], [".:flip_h", true]]:
		var index = animation.add_track(Animation.TYPE_VALUE)
		animation.track_set_path(index, track[0])
		animation.value_track_set_update_mode(index, Animation.UPDATE_DISCRETE)
		animation.track_insert_key(index, 0.05, track[1])
	var library = AnimationLibrary.new()
	library.add_animation(&"pose", animation)
	for parent in parents:
		var node = playing(parent, {"autoplay": ""})
		await create_tween().tween_property(node, ^"frame", 30, 0.1).finished
		eq(node.frame, 30)
		var player = AnimationPlayer.new()
		player.add_animation_library(&"", library)
		node.add_child(player)
		player.play(&"pose")
		await player.animation_finished
		eq([node.animation, node.frame, node.flip_h], [&"wave", 2, true])


func test_reparenting_and_pooling_keep_the_playback():
	var node = playing(self)
	var other = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})
	await frames(2)
	for parent in [parents[1], other, self, other]:
		var frame = node.frame
		node.reparent(parent)
		eq([node.frame, await frames_played(node, 5)], [frame, 5])
		eq([parents[1].get_unit_count(), other.get_unit_count()], [int(parent == parents[1]), int(parent == other)])
	other.remove_child(node)
	eq([await frames_played(node, 5), node.is_playing(), other.get_unit_count()], [0, true, 0])
	node.play(&"wave")
	node.frame = 1
	other.add_child(node)
	eq([node.animation, node.frame], [&"wave", 1])


func test_a_pooled_controller_keeps_its_state():
	for parent in parents:
		var node = Kit.unit(Kit.FOUR, {"states": [Kit.state(&"stun", {"can_move": false})], "velocity": Vector2.LEFT})
		node.hold(&"stun", true, 0.5)
		parent.add_child(node)
		await frames(15)
		var frame = node.get_child(0).frame
		parent.remove_child(node)
		await frames(60)
		eq([node.get_state(), node.can_move(), node.get_unit()], [&"stun", false, 0])
		parent.add_child(node)
		eq([node.get_child(0).frame, node.get_child(0).flip_h], [frame, true])
		await frames(10)
		eq(node.get_state(), &"stun")
		await frames(10)
		eq(node.get_state(), &"move")


func test_process_modes_apply_inherited_ones_too():
	for parent in parents:
		var holder = Node2D.new()
		parent.add_child(holder)
		var node = playing(holder)
		var always = playing(parent, {"process_mode": PROCESS_MODE_ALWAYS})
		await frames(2)
		holder.process_mode = PROCESS_MODE_DISABLED
		eq(await frames_played(node, 5), 0)
		holder.process_mode = PROCESS_MODE_INHERIT
		eq(await frames_played(node, 5), 5)
		get_tree().paused = true
		await frames(1)
		eq([await frames_played(node, 5), await frames_played(always, 5)], [0, 5])
		get_tree().paused = false


func test_which_throng_draws_it():
	var throng = parents[1]
	var layer = CanvasLayer.new()
	throng.add_child(layer)
	eq(playing(layer).get_unit(), 0, "not across canvases")
	var node = playing(self)
	node.throng = throng
	eq(throng.get_unit_node(node.get_unit()), node)
	node.throng = null
	eq(throng.get_unit_count(), 0)


func test_visibility_is_inherited():
	var holder = Node2D.new()
	parents[1].add_child(holder)
	var node = playing(holder)
	var counts = []
	for change in [holder.hide, node.hide, holder.show, node.show]:
		change.call()
		await frames(2)
		counts.append(parents[1].get_stats().drawn)
	eq(counts, [0, 0, 0, 1])


func test_a_change_of_scene():
	var level = Kit.with(Throng2D.new(), {"name": "Level"})
	level.add_child(Kit.unit(Kit.FOUR, {"velocity": Vector2.RIGHT}))
	var scene = Kit.pack(level)
	var before = get_tree().current_scene
	get_tree().current_scene = null
	for round in 3:
		get_tree().change_scene_to_packed(scene)
		await frames(3)
		eq([get_tree().current_scene.get_unit_count(), get_tree().current_scene.get_child(0).get_state()], [1, &"move"])
	get_tree().unload_current_scene()
	get_tree().current_scene = before


func test_an_unknown_clip_is_refused():
	expect_error("no animation with name 'swim'. Use one of: run, wave", 4)
	for parent in parents:
		var node = playing(parent)
		node.play(&"swim")
		node.animation = &"swim"
		eq([node.animation, node.is_playing()], [&"run", true])
