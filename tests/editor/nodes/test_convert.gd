@tool
extends "editing.gd"

const ALL_SET = """unique_name_in_owner = true
editor_description = "A hero"
modulate = Color(1, 0.5, 0.5, 1)
z_index = 3
texture_filter = 1
position = Vector2(40, 40)
rotation = 0.5
sprite_frames = ExtResource("art")
animation = &"death"
autoplay = "walk_up"
frame = 1
frame_progress = 0.25
speed_scale = 1.5
centered = false
offset = Vector2(3, 4)
flip_h = true
flip_v = true
metadata/score = 7
"""
const CONNECTIONS = """[connection signal="hidden" from="Hero" to="." method="set_meta" flags=3 binds= ["seen", 1]]
[connection signal="editor_description_changed" from="." to="Hero" method="play" unbinds=1]
[connection signal="hidden" from="." to="Hero" method="play" binds= [&"idle"]]
[connection signal="animation_finished" from="Hero" to="Hero" method="stop"]
[connection signal="animation_looped" from="Hero" to="Hero/Hat" method="pause"]
"""


func saved():
	EditorInterface.save_scene()
	var text = FileAccess.get_file_as_string(root.scene_file_path)
	return RegEx.create_from_string(r" unique_id=\d+").sub(text, "", true)


## Picks the action in Project > Tools, and gives what it reports.
func run_action(nodes):
	await select(nodes)
	for menu in find(EditorInterface.get_base_control(), "PopupMenu"):
		var index = range(menu.item_count).map(menu.get_item_text).find("Convert AnimatedSprite2D to ActiveAnimation")
		if index >= 0:
			menu.index_pressed.emit(index)
	await frames(4)
	root = EditorInterface.get_edited_scene_root()
	var report = get_window().get_last_exclusive_window()
	if report is not AcceptDialog:
		return ""
	await screenshot("editor_convert")
	report.hide()
	await frames(2)
	return report.dialog_text


func script(id, source):
	return '[ext_resource type="Script" path="%s" id="%s"]\n' % [write(id + ".gd", source), id]


func test_only_the_types_change_in_the_file_and_undo_brings_them_back():
	var scripts = script(
		"holder", "extends Node2D\n@export var hero: AnimatedSprite2D\n@export var all: Array[Node2D]\n"
	)
	scripts += script("hero", "extends AnimatedSprite2D\n@export var lives = 1\n@export var hat: Node2D\n")
	var nodes = [
		'[node name="Level" type="Node2D" node_paths=PackedStringArray("hero", "all")]\nscript = ExtResource("holder")\n',
		'hero = NodePath("Hero")\nall = [NodePath("Before"), NodePath("Hero/Hat")]\n',
		node("Before", "Node2D"),
		'[node name="Hero" type="AnimatedSprite2D" parent="." node_paths=PackedStringArray("hat") groups=["heroes"]]\n',
		ALL_SET + 'script = ExtResource("hero")\nlives = 3\nhat = NodePath("Hat")\n',
		node("Hero/Hat", "AnimatedSprite2D", IDLE),
		node("Hero/Hat/Feather", "Marker2D", "unique_name_in_owner = true"),
		node("After", "AnimatedSprite2D"),
	]
	await open(write_scene("convert.tscn", "".join(nodes) + CONNECTIONS, scripts))
	var before = saved()
	var report = await run_action([root.get_node("Hero"), root.get_node("Hero/Hat"), root.get_node("Before")])
	check('hero.gd, change "extends AnimatedSprite2D" to "extends ActiveAnimation"' in report, report)
	check("holder.gd, change the type AnimatedSprite2D" in report, report)
	var after = saved()
	var wanted = before.replace('"Hero" type="AnimatedSprite2D"', '"Hero" type="ActiveAnimation"')
	same_text(after, wanted.replace('"Hat" type="AnimatedSprite2D"', '"Hat" type="ActiveAnimation"'))
	check(
		root.get_node("%Hero") is ActiveAnimation and root.hero == root.get_node("Hero") and root.has_node("%Feather")
	)
	eq(selection.get_selected_nodes().size(), 3)
	await undo()
	same_text(saved(), before)
	await redo()
	same_text(saved(), after)


## The same nodes with the same lines, though the classes list their properties in different orders.
func same_text(got, wanted):
	var sorted = func(text):
		var parts = Array(text.split("\n[")).map(func(part): return Array(part.split("\n", false)))
		parts.map(func(lines): lines.sort())
		return parts
	check(sorted.call(got) == sorted.call(wanted), "got\n%s\nwant\n%s" % [got, wanted])


func test_a_root_is_converted_from_the_menu_and_other_scenes_are_left_alone():
	var sprite = write_scene(
		"sprite.tscn", '[node name="Sprite" type="AnimatedSprite2D"]\n' + IDLE + node("Tip", "Marker2D")
	)
	var resources = '[ext_resource type="PackedScene" path="%s" id="sprite"]\n' % sprite
	resources += script("busy", "@tool\nextends AnimatedSprite2D\n")
	var nodes = ['[node name="Copy" parent="." instance=ExtResource("sprite")]\n']
	nodes.append(node("Busy", "AnimatedSprite2D", 'script = ExtResource("busy")'))
	await open(write_scene("foreign.tscn", level(nodes), resources))
	check("Select one or more" in await run_action([root]))
	var report = await run_action(root.get_children())
	check("Copy was left as it is: it comes from another scene" in report and "remove @tool" in report, report)
	check(not history().has_undo())

	await open(sprite)
	var before = saved()
	await select([root])
	var dock = editor_part("SceneTreeDock")
	dock.get_tree_editor().emit_signal("rmb_pressed", Vector2(100, 200))
	var menu = find(dock, "PopupMenu").filter(func(each): return each.visible)[0]
	menu.id_pressed.emit(
		menu.get_item_id(range(menu.item_count).map(menu.get_item_text).find("Convert to ActiveAnimation"))
	)
	menu.hide()
	await frames(4)
	root = EditorInterface.get_edited_scene_root()
	same_text(saved(), before.replace("AnimatedSprite2D", "ActiveAnimation"))
	await undo()
	root = EditorInterface.get_edited_scene_root()
	same_text(saved(), before)


func test_change_type_keeps_every_property():
	await open(write_scene("change_type.tscn", level([node("Hero", "AnimatedSprite2D", ALL_SET)])))
	var before = saved()
	await select([root.get_node("Hero")])
	var dock = editor_part("SceneTreeDock")
	dock.get_tree_editor().emit_signal("rmb_pressed", Vector2(100, 200))
	var menu = find(dock, "PopupMenu").filter(func(each): return each.visible)[0]
	menu.hide()
	await frames(2)
	menu.id_pressed.emit(menu.get_item_id(range(menu.item_count).map(menu.get_item_text).find("Change Type...")))
	await frames(3)
	var dialog = find(dock, "CreateDialog")[0]
	var search = find(dialog, "LineEdit").filter(func(box): return box.is_visible_in_tree())[0]
	search.text = "ActiveAnimation"
	search.text_changed.emit(search.text)
	await frames(8)
	dialog.get_ok_button().pressed.emit()
	await frames(4)
	same_text(saved(), before.replace("AnimatedSprite2D", "ActiveAnimation"))
