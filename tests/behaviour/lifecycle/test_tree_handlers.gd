extends ThrongTest
## Handlers of the tree's signals and of ours that add, move and free nodes at the worst moments.

const Kit = preload("../kit.gd")

var art = Kit.art()
var throng


func before_each():
	throng = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})


func _enemy():
	var enemy = Kit.unit(art)
	enemy.add_child(Kit.with(Node2D.new(), {"name": "Sound"}))
	enemy.add_child(Kit.picture(art, {"name": "Hat"}))
	return enemy


func _edits_of_a_leaving_enemy():
	return {
		"moves a child away": func(enemy): enemy.get_node("Sound").reparent(self),
		"moves a layer away": func(enemy): enemy.get_node("Hat").reparent(self),
		"frees a layer": func(enemy): enemy.get_node("Hat").free(),
		"adds a layer": func(enemy): enemy.add_child(Kit.picture(art)),
		"reorders": func(enemy): enemy.move_child(enemy.get_node("Hat"), 0),
		"changes a rule": func(enemy): enemy.random_start = true,
		"sets the throng": func(enemy): enemy.throng = throng,
	}


func test_a_unit_leaves_once_whatever_a_handler_does_to_it_on_the_way():
	var edits = _edits_of_a_leaving_enemy()
	for what in edits:
		for source in [throng.child_exiting_tree, get_tree().node_removed]:
			var enemy = _enemy()
			var done = [false]
			var handler = func(node):
				if node is AnimatorController and not done[0]:
					done[0] = true
					edits[what].call(node)
			throng.add_child(enemy)
			await frames(1)
			source.connect(handler)
			enemy.queue_free()
			await frames(3)
			source.disconnect(handler)
			eq([done[0], throng.get_unit_count(), throng.get_stats().drawn], [true, 0, 0], what)


func test_a_leaving_controller_with_no_throng_lets_go_of_its_art():
	var edits = _edits_of_a_leaving_enemy()
	edits.erase("moves a layer away")
	for what in edits:
		art = Kit.art()
		var kept = weakref(art)
		var world = Node2D.new()
		add_child(world)
		world.add_child(_enemy())
		world.child_exiting_tree.connect(edits[what])
		await frames(1)
		world.get_child(0).free()
		art = null
		await frames(2)
		eq(kept.get_ref(), null, what)


func test_a_handler_may_reparent_the_throng_while_a_unit_leaves():
	var elsewhere = Node2D.new()
	add_child(elsewhere)
	var enemies = [_enemy(), _enemy()]
	enemies.map(throng.add_child)
	throng.child_exiting_tree.connect(func(_node): throng.reparent(elsewhere), CONNECT_ONE_SHOT)
	# The engine complains of the nested move, and leaves the children of the leaving node in the tree.
	allow_errors()
	enemies[0].free()
	await frames(3)
	eq(throng.get_units(), [enemies[1].get_unit()])
	eq(throng.get_stats().drawn, 2)


func test_a_layer_freed_during_set_layer_visible_many_is_skipped():
	var enemies = [_enemy(), _enemy(), _enemy()]
	enemies.map(throng.add_child)
	var hats = enemies.map(func(enemy): return enemy.get_node("Hat"))
	enemies[1].add_child(Kit.picture(art, {"name": "Cape"}))
	hats[0].visibility_changed.connect(hats[1].free, CONNECT_ONE_SHOT)
	throng.set_layer_visible_many(enemies.map(func(enemy): return enemy.get_unit()), &"Hat", false)
	eq([hats[0].visible, hats[2].visible], [false, false])
	check(enemies[1].get_node("Cape").visible, "the layer that took its index is left alone")


func test_a_layer_freed_during_set_layer_frame_many_is_skipped():
	var enemies = [_enemy(), _enemy(), _enemy()]
	enemies.map(throng.add_child)
	var hats = enemies.map(func(enemy): return enemy.get_node("Hat"))
	enemies[1].add_child(Kit.picture(art, {"name": "Cape"}))
	hats[0].frame_changed.connect(hats[1].free, CONNECT_ONE_SHOT)
	throng.set_layer_frame_many(enemies.map(func(enemy): return enemy.get_unit()), &"Hat", 2)
	eq([hats[0].frame, enemies[1].get_node("Cape").frame, hats[2].frame], [2, 0, 2])


func test_a_throng_may_be_freed_by_a_handler_that_its_own_call_set_off():
	var calls = {
		"animation_changed": func(doomed: Throng2D, ids: PackedInt64Array): doomed.play_many(ids, &"move"),
		"frame_changed": func(doomed: Throng2D, ids: PackedInt64Array): doomed.set_unit_frame_many(ids, 2),
		"visibility_changed": func(doomed: Throng2D, ids: PackedInt64Array): doomed.set_unit_visible_many(ids, false),
		"animation_looped": func(doomed: Throng2D, _ids: PackedInt64Array): doomed.advance(1.0),
	}
	for heard in calls:
		var doomed = Kit.throng(self)
		var sprites = range(3).map(func(_at): return Kit.picture(art, {"autoplay": "idle", "throng": doomed}))
		sprites.map(add_child)
		sprites[0].connect(heard, doomed.free, CONNECT_ONE_SHOT)
		calls[heard].call(doomed, PackedInt64Array(sprites.map(func(sprite): return sprite.get_unit())))
		check(not is_instance_valid(doomed), heard)
		eq(sprites.map(func(sprite): return sprite.get_unit()), [0, 0, 0], heard)
		await sprites[2].frame_changed


func test_a_sprite_may_be_freed_by_a_handler_that_its_own_call_set_off():
	var other = Kit.art({"wave": 2})
	var calls = {
		"animation_changed": func(sprite: ActiveAnimation): sprite.play(&"move"),
		"frame_changed": func(sprite: ActiveAnimation): sprite.set_frame_and_progress(2, 0.0),
		"sprite_frames_changed": func(sprite: ActiveAnimation): sprite.set_sprite_frames(other),
		"item_rect_changed": func(sprite: ActiveAnimation): sprite.set_centered(false),
	}
	# The engine logs that an emitter was freed. A panic fails the test all the same.
	allow_errors()
	for heard in calls:
		var sprite = Kit.picture(art)
		throng.add_child(sprite)
		var holder = Node.new()
		add_child(holder)
		sprite.throng = throng
		sprite.reparent(holder)
		sprite.connect(heard, holder.free, CONNECT_ONE_SHOT)
		calls[heard].call(sprite)
		await frames(1)
		eq([is_instance_valid(sprite), throng.get_unit_count()], [false, 0], heard)


func test_a_throng_that_is_never_advanced_lets_go_of_the_art_of_nodes_that_left():
	throng.process_callback = Throng2D.PROCESS_MANUAL
	var baked = throng.spawn(art, Vector2.ZERO)
	var kept = []
	for index in 20:
		var sprite = Kit.picture()
		kept.append(weakref(sprite.sprite_frames))
		throng.add_child(sprite)
		await frames(1)
		sprite.free()
	await frames(1)
	eq(kept.filter(func(art_left): return art_left.get_ref() != null), [])
	eq(throng.get_units(), [baked])
