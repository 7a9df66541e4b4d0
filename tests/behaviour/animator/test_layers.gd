extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

var throng


func before_each():
	throng = Kit.throng(self)


func knight(properties = {}):
	var node = AnimatorController.new()
	node.add_child(Kit.picture({"bar": [5, 0.0, true]}, {"name": "Bar", "animation": &"bar", "follows_state": false}))
	node.get_child(0).can_flip = false
	node.add_child(Kit.picture())
	node.add_child(Kit.picture({"idle": 4, "move": 4, "attack": 4}, {"name": "Sword"}))
	return Kit.with(node, properties)


func shown(node):
	return node.get_children().map(
		func(layer): return "%s %d%s" % [layer.animation, layer.frame, "*" if layer.flip_h else ""]
	)


func test_layers_play_in_step_and_mirror_together():
	var node = knight()
	throng.add_child(node)
	node.velocity = Vector2.LEFT
	throng.advance(0.25)
	eq(shown(node), ["bar 0", "move 2*", "move 2*"])
	eq(throng.get_unit_count(), 1)
	eq(throng.get_unit_animation(node.get_unit()), &"move", "the first layer that follows the state speaks for it")
	node.health = 0.0
	throng.advance(0.15)
	eq(shown(node), ["bar 0", "death 1*", "move 2*"])


func test_random_start_keeps_layers_in_step():
	var frames_seen = {}
	for index in 40:
		var node = knight({"random_start": true})
		(throng if index % 2 else self).add_child(node)
		eq(node.get_child(1).frame, node.get_child(2).frame)
		frames_seen[[index % 2, node.get_child(1).frame]] = true
	check(frames_seen.size() >= 6, "batched or alone, units differ")


func test_layers_by_name_baked_or_as_nodes():
	var node = knight()
	throng.add_child(node)
	var ids = PackedInt64Array([throng.spawn(Kit.pack(knight()), Vector2.ZERO), node.get_unit()])
	await frames(2)
	eq(throng.get_stats().drawn, 6)
	throng.set_layer_visible_many(ids, &"Sword", false)
	throng.set_layer_frame_many(ids, &"Bar", PackedInt32Array([1, 99]))
	await frames(2)
	eq([throng.get_stats().drawn, node.get_node("Sword").visible, node.get_node("Bar").frame], [4, false, 4])
	expect_error("no layer with name 'Hat'. Use one of: Bar, Body, Sword")
	throng.set_layer_visible_many(ids, &"Hat", false)


func test_layers_go_with_their_unit():
	var node = knight()
	throng.add_child(node)
	var id = throng.spawn(Kit.pack(knight()), Vector2.ZERO)
	await frames(2)
	node.free()
	throng.despawn(id)
	await frames(2)
	eq([throng.get_unit_count(), throng.get_stats().drawn], [0, 0])


func test_layers_come_and_go_while_the_unit_plays():
	var node = knight({"velocity": Vector2.LEFT, "health": 7.0})
	throng.add_child(node)
	var id = node.get_unit()
	throng.set_unit_tag(id, 42)
	throng.advance(0.25)
	node.get_node("Sword").free()
	node.add_child(Kit.picture({"move": 4}, {"name": "Hat"}))
	eq(shown(node), ["bar 0", "move 2*", "move 2*"], "a new layer joins in step")
	eq([node.get_unit(), node.health, throng.get_unit_tag(id), node.get_state()], [id, 7.0, 42, &"move"])
	node.get_node("Hat").sprite_frames = Kit.art({"walk": 4})
	throng.advance(0.1)
	eq(shown(node), ["bar 0", "move 3*", "walk 3*"], "and so does new art")


func test_a_sprite_under_the_controller_is_baked_as_a_still_layer():
	var node = Kit.unit()
	var texture = node.get_child(0).sprite_frames.get_frame_texture(&"idle", 0)
	node.add_child(Kit.with(Sprite2D.new(), {"name": "Shadow", "texture": texture, "hframes": 2}))
	node.move_child(node.get_child(1), 0)
	var id = throng.spawn(Kit.pack(node), Vector2.ZERO)
	throng.advance(0.25)
	await frames(2)
	eq([throng.get_stats().drawn, throng.get_unit_frame(id)], [2, 2])
