@tool
extends "editing.gd"

const PLACES = [Vector2(50, 50), Vector2(110, 50), Vector2(50, 110), Vector2(110, 110)]


func units():
	var nodes = [node("Throng", "Throng2D"), node("Alone", "Node2D", "position = Vector2(0, 60)")]
	for parent in ["Throng", "Alone"]:
		nodes.append(node(parent + "/Unit", "AnimatorController", "position = Vector2(40, 40)"))
		nodes.append(node(parent + "/Unit/Body", "ActiveAnimation", IDLE))
		nodes.append(
			node(parent + "/Picture", "ActiveAnimation", "position = Vector2(100, 40)\n" + IDLE + 'autoplay = "idle"')
		)
	return nodes


func test_nodes_play_and_show_each_state_and_facing():
	await open(write_scene("preview.tscn", level(units())))
	check(OS.low_processor_usage_mode)
	for seen in await colors_at(PLACES):
		same_colors(seen, CLIPS.idle, "idle")
	var controllers = [root.get_node("Throng/Unit"), root.get_node("Alone/Unit")]
	for step in [["move", 0, "walk_down"], ["move", 7, "walk_up"], ["death", 0, "death"], ["", 0, "idle"]]:
		for controller in controllers:
			controller.preview_state = step[0]
			controller.preview_facing = step[1]
		for seen in await colors_at([PLACES[0], PLACES[2]], 16 if step[0] != "move" else 2):
			same_colors(seen, CLIPS[step[2]], str(step))
			check(step[0] == "move" or seen.size() > 3, "%s plays again and again: %s" % [step, seen])


func test_a_picked_frame_is_held_and_a_picked_clip_plays_with_undo():
	await open(write_scene("picked.tscn", level(units())))
	var pictures = ["Throng/Unit/Body", "Throng/Picture", "Alone/Unit/Body", "Alone/Picture"].map(root.get_node)
	for picture in pictures:
		edit(picture, "frame", 1)
	eq(await colors_at(PLACES, 8), [[Color.GREEN], [Color.GREEN], [Color.GREEN], [Color.GREEN]])
	for picture in pictures:
		edit(picture, "animation", &"death")
	for seen in await colors_at(PLACES):
		same_colors(seen, CLIPS.death, "picked")
	for picture in pictures:
		await undo()
	for seen in await colors_at(PLACES, 8):
		same_colors(seen, CLIPS.idle, "undone")
	eq(pictures.map(func(picture): return picture.animation), [&"idle", &"idle", &"idle", &"idle"])


func test_previewing_changes_nothing_in_the_file_or_the_history():
	var spawner = node("Throng/Spawner", "ThrongSpawner2D", 'kind = ExtResource("art")')
	await open(write_scene("saved.tscn", level(units() + [spawner])))
	for each in find(root, "Node2D"):
		await select([each])
	await click(PLACES[1])
	check(not history().has_undo())
	check(not get_window().title.contains("(*)"), get_window().title)
	eq(root.get_node("Throng").get_unit_count(), 102)
	for controller in find(root, "AnimatorController"):
		controller.preview_state = &"death"
		controller.preview_facing = 5
	await frames(5)
	EditorInterface.save_scene()
	var text = FileAccess.get_file_as_string(root.scene_file_path)
	check("sub_resource" not in text, text)
	eq(text.count("[node "), 10)
	var saved = {}
	for found in RegEx.create_from_string(r"(?m)^(\S+) = ").search_all(text):
		saved[found.get_string(1)] = true
	eq(saved.keys(), ["position", "sprite_frames", "animation", "autoplay", "kind"])
	eq(text.count('animation = &"idle"'), 4)


func test_an_instanced_unit_saves_no_overrides():
	var slime = '[ext_resource type="PackedScene" path="res://art/slime.tscn" id="slime"]\n'
	var nodes = [node("Throng", "Throng2D"), '[node name="Slime" parent="Throng" instance=ExtResource("slime")]\n']
	await open(write_scene("instanced.tscn", level(nodes + ['[editable path="Throng/Slime"]\n']), slime))
	root.get_node("Throng/Slime").preview_facing = 5
	await select([root.get_node("Throng/Slime/Body")])
	await frames(30)
	EditorInterface.save_scene()
	var text = FileAccess.get_file_as_string(root.scene_file_path)
	check(" = " not in text and "Slime" in text, text)


func test_previews_follow_duplicating_deleting_and_reloading():
	var spawner = node("Throng/Spawner", "ThrongSpawner2D", 'position = Vector2(500, 0)\nkind = ExtResource("art")')
	var path = write_scene("edited.tscn", level(units() + [spawner]))
	await open(path)
	var counts = func(): return find(root, "Throng2D").map(func(throng): return throng.get_unit_count())
	await select([root.get_node("Throng")])
	find(editor_part("SceneTreeDock").get_tree_editor(), "Tree")[0].grab_focus()
	await press(KEY_MASK_CTRL | KEY_D)
	eq(counts.call(), [102, 102])
	await select([root.get_node("Throng"), root.get_node("Throng2/Unit/Body"), root.get_node("Throng2/Spawner")])
	await press(KEY_MASK_SHIFT | KEY_DELETE)
	eq(counts.call(), [2])
	await undo()
	eq(counts.call(), [102, 102])
	await undo()
	for seen in await colors_at(PLACES, 8):
		same_colors(seen, CLIPS.idle, "undone")
	EditorInterface.reload_scene_from_path(path)
	await open(path)
	eq(counts.call(), [102])


func test_a_still_scene_lets_the_editor_rest():
	await open(
		write_scene("still.tscn", level([node("Throng", "Throng2D"), node("Throng/Still", "ActiveAnimation", IDLE)]))
	)
	await select([root.get_node("Throng/Still")])
	await get_tree().create_timer(2.0).timeout
	RenderingServer.render_loop_enabled = true
	await frames(4)
	var drawn = Engine.get_frames_drawn()
	await frames(20)
	check(Engine.get_frames_drawn() - drawn < 4, "%d of 20 frames were drawn" % (Engine.get_frames_drawn() - drawn))


func test_a_spawner_previews_its_crowd_and_follows_its_kind():
	var walker = '[node name="Walker" type="AnimatorController"]\nvelocity = Vector2(0, 300)\nlifetime = 0.05\n'
	var kind = write_scene("walker.tscn", walker + node("Body", "ActiveAnimation", IDLE))
	var area = 'position = Vector2(60, 60)\nkind = ExtResource("kind")\ncount = 30\nsize = Vector2(10, 10)'
	var nodes = level([node("Throng", "Throng2D", "separation = 1.0"), node("Throng/Spawner", "ThrongSpawner2D", area)])
	var path = write_scene("crowd.tscn", nodes, '[ext_resource type="PackedScene" path="%s" id="kind"]\n' % kind)
	await open(path)
	var throng = root.get_node("Throng")
	var spawner = root.get_node("Throng/Spawner")
	eq(await colors_at([Vector2(72, 72)], 8), [[Color.BLUE]])
	var previewed = throng.get_unit_position_many(throng.get_units())
	var ids = spawner.spawn()
	near(previewed, throng.get_unit_position_many(ids), 0.1)
	throng.clear()
	for step in [["count", 1000000, 2000], ["visible", false, 0]]:
		edit(spawner, step[0], step[1])
		await frames(2)
		eq(throng.get_unit_count(), step[2], step[0])
	await undo()
	await undo()
	eq(throng.get_unit_count(), 30)

	await open(kind)
	eq(throng.get_unit_count(), 0)
	edit(root, "velocity", Vector2(0, -300))
	EditorInterface.save_scene()
	await open(path)
	eq(await colors_at([Vector2(72, 72)], 2), [[Color.CYAN]])
	write_scene("walker.tscn", walker + "health = 0.0\n" + node("Body", "ActiveAnimation", IDLE))
	ResourceLoader.load(kind, "", ResourceLoader.CACHE_MODE_REPLACE)
	await frames(3)
	eq(throng.get_unit_state(throng.get_units()[0]), &"death")
	spawner.free()
	eq(throng.get_unit_count(), 0)
