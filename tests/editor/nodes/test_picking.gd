@tool
extends "editing.gd"


func picture(path, place, more = ""):
	return node(path, "ActiveAnimation", "position = %s\n%s%s" % [var_to_str(place), IDLE, more])


func use_tool(icon):
	var buttons = find(editor_part("CanvasItemEditor"), "Button")
	buttons.filter(func(each): return each.icon == each.get_theme_icon(icon, "EditorIcons"))[0].pressed.emit()


func test_a_click_finds_what_it_would_if_pictures_were_sprites():
	var unit = '[node name="Unit" type="AnimatorController"]\n' + picture("Body", Vector2.ZERO)
	var kind = '[ext_resource type="PackedScene" path="%s" id="unit"]\n' % write_scene("unit.tscn", unit)
	var nodes = [
		node("Ground", "ColorRect", "offset_right = 300.0\noffset_bottom = 80.0"),
		node("Throng", "Throng2D"),
		picture("Throng/Batched", Vector2(30, 30)),
		picture("Turned", Vector2(90, 30), "rotation = 0.785"),
		picture("Locked", Vector2(150, 30), "metadata/_edit_lock_ = true"),
		picture("Hidden", Vector2(210, 30), "visible = false"),
		picture("Covered", Vector2(270, 30)),
		node("Cover", "ColorRect", "offset_left = 275.0\noffset_right = 300.0\noffset_bottom = 80.0"),
		node("Group", "Node2D", "metadata/_edit_group_ = true"),
		picture("Group/Member", Vector2(30, 120)),
		'[node name="Instance" parent="." instance=ExtResource("unit")]\nposition = Vector2(90, 120)\n',
		'[node name="Opened" parent="." instance=ExtResource("unit")]\nposition = Vector2(150, 120)\n',
		node("Layer", "CanvasLayer", "offset = Vector2(200, 100)\ntransform = Transform2D(1, 0, 0, 1, 200, 100)"),
		picture("Layer/Layered", Vector2(10, 20)),
		'[editable path="Opened"]\n',
	]
	await open(write_scene("picking.tscn", level(nodes), kind))
	var count = find(root, "").size()
	var wanted = {
		Vector2(45, 45): "Batched",
		Vector2(114, 30): "Turned",
		Vector2(108, 48): "Ground",
		Vector2(45, 135): "Group",
		Vector2(165, 45): "Ground",
		Vector2(105, 135): "Instance",
		Vector2(225, 45): "Ground",
		Vector2(255, 45): "Covered",
		Vector2(165, 135): "Body",
		Vector2(285, 45): "Cover",
		Vector2(225, 135): "Layered",
	}
	for place in wanted:
		eq(await click(place), [wanted[place]], str(place))
	eq(await click(Vector2(280, 160)), [])
	await click(Vector2(45, 45))
	eq(await click(Vector2(255, 45), true), ["Batched", "Covered"])
	eq(find(root, "").size(), count)
	check(not history().has_undo())


func test_a_picture_is_dragged_with_undo_also_as_the_root():
	var alone = '[node name="Picture" type="ActiveAnimation"]\nposition = Vector2(50, 50)\n' + IDLE
	var batched = level([node("Throng", "Throng2D"), picture("Throng/Picture", Vector2(50, 50))])
	for path in [write_scene("drag_root.tscn", alone), write_scene("drag_batched.tscn", batched)]:
		await open(path)
		var dragged = root if root is ActiveAnimation else root.get_node("Throng/Picture")
		await select([])
		await drag(Vector2(65, 65), Vector2(165, 95))
		eq(selection.get_selected_nodes(), [dragged])
		near(dragged.position, Vector2(150, 80), 1.0)
		eq(await colors_at([Vector2(165, 95)], 1), [[Color.RED]])
		var overlay = editor_part("CanvasItemEditorViewport").get_global_transform() * view.global_canvas_transform
		var edge = (await screen()).get_pixelv(overlay * (dragged.position + Vector2(10, 20)))
		check(edge.r > 0.7 and edge.g > 0.35, "the outline is orange, not %s" % edge)
		await undo()
		eq(dragged.position, Vector2(50, 50))
		eq(dragged.get_child_count(true), 0)


func test_the_list_tool_offers_pictures_by_name_also_the_root():
	var nodes = '[node name="Top" type="ActiveAnimation"]\nposition = Vector2(50, 50)\n' + IDLE
	await open(write_scene("list.tscn", nodes + picture("Hat", Vector2.ZERO)))
	use_tool("ListSelect")
	for choice in [root.get_node("Hat"), root]:
		await select([])
		await click(Vector2(65, 65))
		var menu = find(editor_part("CanvasItemEditor"), "PopupMenu").filter(func(each): return each.visible)[0]
		var index = range(menu.item_count).map(menu.get_item_text).find_custom(
			func(it): return it.begins_with(choice.name)
		)
		menu.id_pressed.emit(menu.get_item_id(index))
		menu.hide()
		await frames(3)
		eq(selection.get_selected_nodes(), [choice])
		eq(root.get_child_count(true), 1)
	use_tool("ToolSelect")


func test_other_tools_and_gizmos_keep_their_clicks():
	var shape = '[sub_resource type="CircleShape2D" id="circle"]\nradius = 30.0\n'
	var nodes = [
		node("Area", "Area2D", "position = Vector2(60, 60)"),
		node("Area/Shape", "CollisionShape2D", 'shape = SubResource("circle")'),
		picture("Picture", Vector2(100, 70)),
	]
	await open(write_scene("gizmos.tscn", level(nodes), shape))
	await select([root.get_node("Area/Shape")])
	await drag(Vector2(90, 60), Vector2(110, 60))
	near(root.get_node("Area/Shape").shape.radius, 50.0, 1.0)
	for tool in ["Ruler", "ToolPan"]:
		use_tool(tool)
		eq(await click(Vector2(115, 85)), ["Shape"])
	use_tool("ToolSelect")
	eq(await click(Vector2(115, 85)), ["Picture"])
	eq(root.get_node("Picture").position, Vector2(100, 70))


func test_a_spawner_is_picked_by_its_outline_and_resized_with_undo():
	var area = 'position = Vector2(100, 80)\nkind = ExtResource("art")\nsize = Vector2(120, 100)\ncount = 3'
	var nodes = [
		picture("Picture", Vector2(75, 60)), node("Throng", "Throng2D"), node("Throng/Spawner", "ThrongSpawner2D", area)
	]
	await open(write_scene("area.tscn", level(nodes)))
	var spawner = root.get_node("Throng/Spawner")
	eq(await click(Vector2(85, 60)), ["Picture"])
	eq(await click(Vector2(161, 110)), ["Spawner"])
	await drag(Vector2(160, 80), Vector2(180, 90))
	near(spawner.size, Vector2(160, 100), 1.0)
	await drag(Vector2(20, 30), Vector2(50, 50))
	near(spawner.size, Vector2(100, 60), 1.0)
	await drag(Vector2(130, 95), Vector2(170, 95))
	near(spawner.position, Vector2(140, 80), 1.0)
	for _step in 3:
		await undo()
	eq([spawner.size, spawner.position], [Vector2(120, 100), Vector2(100, 80)])
