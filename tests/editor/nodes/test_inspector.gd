@tool
extends "editing.gd"

const NAMES = ["death", "idle", "walk", "walk_down", "walk_up"]
const RULES = """[ext_resource type="Script" path="res://addons/throng/animator_state.gd" id="state"]
[ext_resource type="Script" path="res://addons/throng/animator_event.gd" id="event"]
[sub_resource type="Resource" id="hurt"]
script = ExtResource("state")
state = &"hurt"
animation = &"death"
[sub_resource type="Resource" id="step"]
script = ExtResource("event")
animation = &"walk"
event = &"step"
"""


func open_unit(file):
	var nodes = [
		node("Throng", "Throng2D"),
		node("Throng/Unit", "AnimatorController", 'states = Array[ExtResource("state")]([SubResource("hurt")])'),
		node(
			"Throng/Unit/Body",
			"ActiveAnimation",
			IDLE + 'frame_events = Array[ExtResource("event")]([SubResource("step")])'
		),
		node("Bare", "ActiveAnimation"),
		node("Empty", "AnimatorController"),
		node("Spawner", "ThrongSpawner2D", "position = Vector2(400, 0)"),
	]
	await open(write_scene(file, level(nodes), RULES))


func unfold_first(object, property):
	var row = row_of(object, property)
	find(row, "Button")[0].button_pressed = true
	find(row, "Button")[0].pressed.emit()
	await frames(2)
	find(row, "EditorResourcePicker")[0].resource_selected.emit(object.get(property)[0], false)
	await frames(2)
	return object.get(property)[0]


func test_clips_and_states_are_drop_downs():
	await open_unit("lists.tscn")
	var orphans = Node.get_orphan_node_ids()
	var unit = root.get_node("Throng/Unit")
	var body = unit.get_node("Body")
	await select([unit])
	eq(choices(unit, "move_animation"), NAMES)
	var states = choices(unit, "preview_state")
	states.sort()
	eq(states, ["attack", "death", "hurt", "idle", "move"])
	eq(choices(unit, "preview_facing").size(), 9)
	var state = await unfold_first(unit, "states")
	eq(choices(state, "animation"), NAMES)
	check("attack" in choices(state, "state"))
	var list = find(row_of(state, "animation"), "OptionButton")[0]
	list.item_selected.emit(range(list.item_count).map(list.get_item_text).find("walk_up"))
	eq(state.animation, &"walk_up")
	await screenshot("editor_state")
	await undo()
	eq(state.animation, &"death")

	await select([body])
	for property in ["animation", "autoplay"]:
		eq(choices(body, property), ["death", "idle", "walk_down", "walk_up"], property)
	eq(choices(await unfold_first(body, "frame_events"), "animation"), NAMES)
	await select([root])
	# Godot leaks the buttons of an unfolded array's unused rows, whatever the array holds.
	for id in Node.get_orphan_node_ids():
		if id not in orphans and instance_from_id(id) is Button:
			instance_from_id(id).free()


func test_a_picture_opens_the_sprite_frames_panel():
	await open_unit("panel.tscn")
	var panel = editor_part("SpriteFramesEditor")
	var body = root.get_node("Throng/Unit/Body")
	for step in [[body, true], [root, false], [body, true], [root.get_node("Bare"), false]]:
		await select([step[0]])
		eq(panel.is_visible_in_tree(), step[1], step[0].name)
		eq(EditorInterface.get_inspector().get_edited_object(), step[0])
	var bare = root.get_node("Bare")
	row_of(bare, "sprite_frames").emit_changed("sprite_frames", SpriteFrames.new())
	await get_tree().create_timer(0.3).timeout
	check(panel.is_visible_in_tree())
	check("has no frames. Add some" in await warning_of(bare))
	var add = find(panel, "Button").filter(func(button): return button.accessibility_name == "Add Animation")[0]
	add.pressed.emit()
	await get_tree().create_timer(0.5).timeout
	eq(choices(bare, "animation"), ["default", "new_animation"])
	check(panel.is_visible_in_tree())
	eq(selection.get_selected_nodes(), [bare])

	await select([body])
	var clips = find(panel, "Tree")[0]
	eq(clips.get_selected().get_text(0), "idle")
	clips.grab_focus()
	clips.get_root().get_child(3).select(0)
	await frames(4)
	eq(await colors_at([Vector2(10, 10)], 2), [[Color.CYAN]])
	check(clips.has_focus())
	check(panel.is_visible_in_tree())

	bare.position = Vector2(100, 0)
	bare.sprite_frames = body.sprite_frames
	await select([bare])
	clips.grab_focus()
	clips.get_root().get_child(1).select(0)
	same_colors((await colors_at([Vector2(110, 10)], 8))[0], CLIPS.idle, "picked")
	eq([bare.animation, bare.frame, bare.is_playing()], [&"idle", 0, false])
	await select([root])
	eq(await colors_at([Vector2(110, 10)], 5), [[Color.RED]])


func test_warnings_name_the_fix_and_go_with_it():
	await open_unit("warnings.tscn")
	var unit = root.get_node("Throng/Unit")
	var body = unit.get_node("Body")
	var spawner = root.get_node("Spawner")
	eq([await warning_of(unit), await warning_of(body), await warning_of(unit.get_parent())], ["", "", ""])
	check("Set Sprite Frames" in await warning_of(root.get_node("Bare")))
	check("Add an ActiveAnimation as a child" in await warning_of(root.get_node("Empty")))
	var lacking = await warning_of(spawner)
	check("Set Kind" in lacking and "Put it below a Throng2D" in lacking, lacking)

	var label = Label.new()
	body.add_child(label)
	label.name = "Title"
	edit(unit, "move_animation", &"swim")
	edit(body, "material", CanvasItemMaterial.new())
	edit(spawner, "throng", unit.get_parent())
	edit(spawner, "kind", load(write_scene("hollow.tscn", level([]))))
	var text = await warning_of(unit)
	check("Move Animation: there is no animation with name 'swim'. Use one of: death" in text, text)
	check("would leave out" in text and "Title (Label)" in text, text)
	eq(await warning_of(body), "", "a material is no fault: the sprite draws itself")
	check("It has a material" in body.unbatched_reason, body.unbatched_reason)
	check("holds no AnimatorController and no ActiveAnimation. Add one" in await warning_of(spawner))
	var noisy = level([node("Picture", "ActiveAnimation", IDLE), node("Voice", "AudioStreamPlayer")])
	edit(spawner, "kind", load(write_scene("noisy.tscn", noisy)))
	check("without Voice (AudioStreamPlayer)" in await warning_of(spawner))
	label.free()
	for _step in 5:
		await undo()
	eq([await warning_of(unit), await warning_of(body)], ["", ""])
