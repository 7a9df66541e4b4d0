extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

var throng


func before_each():
	throng = Kit.throng(self)


func drawn():
	await frames(2)
	return throng.get_stats().drawn


func test_exactly_the_living_are_drawn():
	var art = Kit.art()
	var first = throng.spawn(art, Vector2.ZERO)
	eq(await drawn(), 1)
	var more = throng.spawn_many(art, Kit.spots(4999))
	eq(await drawn(), 5000)
	throng.despawn_many(more)
	eq(await drawn(), 1)
	throng.despawn(first)
	eq([await drawn(), throng.get_stats().units, throng.get_stats().batches], [0, 0, 0])


func test_a_hundred_thousand_in_one_call():
	var spots = Kit.spots(100_000)
	var ids = throng.spawn_many(Kit.kind(), spots)
	check(throng.get_units() == ids and throng.get_unit_position_many(ids) == spots)
	eq([throng.get_unit_count(), await drawn()], [100_000, 100_000])


func test_old_ids_name_nothing_and_the_rest_keep_their_state():
	var kind = Kit.kind()
	var ids = throng.spawn_many(kind, Kit.spots(10_000))
	throng.set_unit_tag_many(ids, ids)
	throng.advance(0.25)
	var gone = PackedInt64Array(range(0, ids.size(), 2).map(func(index): return ids[index]))
	var kept = PackedInt64Array(range(1, ids.size(), 2).map(func(index): return ids[index]))
	throng.despawn_many(gone)
	throng.advance(0.0)
	var fresh = throng.spawn_many(kind, Kit.spots(5000))
	eq(throng.filter_units(gone, null).size(), 0)
	check(throng.get_unit_tag_many(kept) == kept and throng.get_units() == kept + fresh)
	eq([throng.get_unit_frame_many(kept).count(2), throng.get_unit_frame_many(fresh).count(0)], [5000, 5000])
	throng.clear()
	throng.spawn_many(kind, Kit.spots(10_000))
	eq(throng.filter_units(ids + fresh, null).size(), 0, "nor after a clear")


func test_ids_survive_json_and_nodes_have_a_range_of_their_own():
	var node = Kit.unit()
	throng.add_child(node)
	for id in [throng.spawn(Kit.art(), Vector2.ZERO), node.get_unit()]:
		check(id > 0 and id < 1 << 53 and throng.has_unit(int(JSON.parse_string(JSON.stringify(id)))))
	throng.despawn(node.get_unit())
	throng.clear()
	eq([throng.get_units(), throng.get_unit_node(node.get_unit())], [[node.get_unit()], node])
	eq([throng.has_unit(0), throng.has_unit(-1)], [false, false])


func test_a_paused_or_unchanged_crowd_uploads_nothing():
	throng.process_callback = Throng2D.PROCESS_IDLE
	throng.spawn_many(Kit.art({"idle": [1, 0.0, true]}), Kit.spots(100))
	throng.add_child(Kit.picture())
	await frames(3)
	var uploads = throng.get_stats().uploads
	await frames(10)
	eq(throng.get_stats().uploads, uploads)
	var id = throng.spawn(Kit.art(), Vector2.ZERO)
	throng.set_unit_velocity(id, Vector2.RIGHT)
	get_tree().paused = true
	eq(await drawn(), 102, "what a script changed shows while paused")
	uploads = throng.get_stats().uploads
	await frames(10)
	eq(throng.get_stats().uploads, uploads)


func test_a_level_loads_on_a_thread():
	var level = Node2D.new()
	level.add_child(Kit.with(Throng2D.new(), {"name": "Crowd"}))
	var events = {"frame_events": [Kit.event(&"move", 1, &"step")]}
	level.get_child(0).add_child(Kit.unit(Kit.FOUR, {"states": [Kit.state(&"hurt")], "velocity": Vector2.LEFT}, events))
	eq(ResourceSaver.save(Kit.pack(level), "user://threaded_level.tscn"), OK)
	level = (await load_on_a_thread("user://threaded_level.tscn", true)).instantiate()
	add_child(level)
	var heard = Kit.listen(level.get_node("Crowd"))
	await frames(12)
	eq(heard, ["exited idle", "entered move", "event step"])
	eq(level.get_node("Crowd").get_child(0).states[0].state, &"hurt")


func test_a_kind_is_found_at_any_depth_and_no_script_runs():
	var script = GDScript.new()
	script.source_code = "extends Node2D\nfunc _init():\n\tEngine.set_meta(&'kind_script_ran', true)\n"
	script.reload()
	var root = Kit.with(Node2D.new(), {"scale": Vector2(2, 3), "modulate": Color.RED, "script": script})
	root.add_child(Node2D.new())
	root.get_child(0).add_child(Kit.unit(Kit.FOUR, {"health": 5.0, "team": 3, "radius": 2.0, "lifetime": 9.0}))
	var kind = Kit.pack(root)
	Engine.remove_meta(&"kind_script_ran")
	var id = throng.spawn(kind, Vector2(1, 2))
	eq(Engine.has_meta(&"kind_script_ran"), false)
	eq([throng.get_unit_health(id), throng.get_unit_team(id), throng.get_unit_radius(id)], [5.0, 3, 2.0])
	eq(
		[throng.get_unit_scale(id), throng.get_unit_tint(id), throng.get_unit_lifetime(id)],
		[Vector2(2, 3), Color.RED, 9.0]
	)
	eq([throng.get_unit_kind(id), throng.get_unit_node(id)], [kind, null])


func test_inherited_and_instanced_scenes_bake_with_their_overrides():
	eq(ResourceSaver.save(Kit.kind(Kit.FOUR, {"health": 2.0, "team": 1}), "user://base_unit.tscn"), OK)
	var head = '[gd_scene format=3]\n[ext_resource type="PackedScene" path="user://base_unit.tscn" id="1"]\n'
	var scenes = {
		"user://inherited_unit.tscn":
		'[node name="Unit" instance=ExtResource("1")]\nhealth = 8.0\n[node name="Body" parent="." index="0"]\n',
		"user://outer_unit.tscn":
		(
			'[node name="Outer" type="Node2D"]\n[node name="Unit" parent="." instance=ExtResource("1")]\nhealth = 8.0\n'
			+ '[node name="Body" parent="Unit" index="0"]\n'
		),
	}
	for path in scenes:
		FileAccess.open(path, FileAccess.WRITE).store_string(head + scenes[path] + 'autoplay = "attack"\n')
		var id = throng.spawn(load(path), Vector2.ZERO)
		eq([throng.get_unit_health(id), throng.get_unit_team(id), throng.get_unit_animation(id)], [8.0, 1, &"attack"])


func test_what_cannot_be_baked_gets_one_warning():
	var root = CharacterBody2D.new()
	root.add_child(Kit.unit())
	root.add_child(Kit.with(CollisionShape2D.new(), {"name": "Shape"}))
	var kind = Kit.pack(root)
	expect_warning("without Shape (CollisionShape2D)")
	check(throng.spawn(kind, Vector2.ZERO) != 0 and throng.spawn(kind, Vector2.ZERO) != 0)


func test_wrong_kinds_and_places_are_refused():
	var wrong = {
		"kind is null": null,
		"neither a PackedScene nor a SpriteFrames": Gradient.new(),
		"the scene is empty": PackedScene.new(),
		"holds no AnimatorController": Kit.pack(Node2D.new()),
	}
	for reason in wrong:
		expect_error(reason)
		eq(throng.spawn(wrong[reason], Vector2.ZERO), 0)
	expect_error("Throng2D.spawn_many: positions[1] is (NaN, 0.0)")
	eq(throng.spawn_many(Kit.art(), PackedVector2Array([Vector2.ZERO, Vector2(NAN, 0)])).size(), 0)
	eq(throng.get_unit_count(), 0)


func test_filter_units():
	var kinds = [Kit.kind(), Kit.kind(Kit.FOUR, {"team": 31})]
	var ids = throng.spawn_many(kinds[0], Kit.spots(2)) + throng.spawn_many(kinds[1], Kit.spots(2))
	throng.set_unit_health(ids[1], 0.0)
	throng.advance(0.0)
	eq(throng.filter_units(ids, kinds[1]), ids.slice(2))
	eq(throng.filter_units(ids, null, 1 << 31), ids.slice(2))
	eq(throng.filter_units(ids, null, -1, &"death"), [ids[1]])
	eq(throng.filter_units(ids, Kit.art()), [])
	expect_error("no state with name 'dead'")
	eq(throng.filter_units(ids, null, -1, &"dead"), [])
