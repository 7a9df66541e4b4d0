@tool
extends "editing.gd"
## The editor with each node selected. These are the pictures in docs/editor.md.

const KINDS = """[ext_resource type="PackedScene" path="res://art/slime.tscn" id="slime"]
[ext_resource type="SpriteFrames" path="res://art/robot.tres" id="robot"]
"""


func test_each_node_can_be_inspected():
	var area = 'position = Vector2(110, 90)\nkind = ExtResource("slime")\ncount = 60\nsize = Vector2(180, 120)'
	var nodes = [
		node("Middle", "Node2D", "position = Vector2(160, 160)"),
		node("Throng2D", "Throng2D", "y_sort_enabled = true\ntexture_filter = 1"),
		node("Throng2D/Slimes", "ThrongSpawner2D", area),
		node("Throng2D/Robot", "AnimatorController", "position = Vector2(260, 110)\nscale = Vector2(2, 2)"),
		node(
			"Throng2D/Robot/Body", "ActiveAnimation", 'sprite_frames = ExtResource("robot")\noffset = Vector2(0, -12)'
		),
	]
	await open(write_scene("level.tscn", level(nodes), KINDS))
	editor_part("EditorZoomWidget").zoom_changed.emit(2.0)
	await select([root.get_node("Middle")])
	editor_part("CanvasItemEditorViewport").grab_focus()
	await press(KEY_F)
	root.get_node("Middle").free()
	for each in find(root, "Node2D").filter(func(found): return found.owner):
		await select([each])
		eq(await warning_of(each), "")
		eq(EditorInterface.get_inspector().get_edited_object(), each)
		await screenshot("editor_" + each.get_class().to_snake_case())
	eq(root.get_node("Throng2D").get_stats().units, 61)
