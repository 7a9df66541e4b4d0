@tool
extends ThrongTest
## Opens scenes in the editor, and works it as a user does.

const ART = "res://scratch/art.tres"
## Each frame is one flat colour, 40 pixels square.
const CLIPS = {
	"idle": [Color.RED, Color.GREEN],
	"walk_down": [Color.BLUE, Color.BLUE],
	"walk_up": [Color.CYAN, Color.CYAN],
	"death": [Color.YELLOW, Color.MAGENTA],
}
const FRAMES = 'sprite_frames = ExtResource("art")\n'
const IDLE = FRAMES + 'animation = &"idle"\n'

var root
var selection = EditorInterface.get_selection()
var view = EditorInterface.get_editor_viewport_2d()
var opened = 0


func before_each():
	# Drawing the editor is slow on a software renderer, so it is on only while a test looks.
	RenderingServer.render_loop_enabled = false
	DirAccess.make_dir_recursive_absolute("res://scratch")
	var art = SpriteFrames.new()
	art.remove_animation("default")
	for clip in CLIPS:
		art.add_animation(clip)
		art.set_animation_speed(clip, 20)
		art.set_animation_loop(clip, clip != "death")
		for color in CLIPS[clip]:
			var image = Image.create_empty(40, 40, false, Image.FORMAT_RGBA8)
			image.fill(color)
			art.add_frame(clip, ImageTexture.create_from_image(image))
	ResourceSaver.save(art, ART)


func after_each():
	for _scene in opened:
		EditorInterface.close_scene()
		await frames(2)
	RenderingServer.render_loop_enabled = true


func write(file, text):
	FileAccess.open("res://scratch/" + file, FileAccess.WRITE).store_string(text)
	return "res://scratch/" + file


func write_scene(file, nodes, resources = ""):
	var art = '[ext_resource type="SpriteFrames" path="%s" id="art"]\n' % ART
	return write(file, "[gd_scene format=3]\n" + art + resources + nodes)


func node(path, type, properties = ""):
	var parent = ' parent="%s"' % (path.get_base_dir() if "/" in path else ".")
	return '[node name="%s" type="%s"%s]\n%s\n' % [path.get_file(), type, parent, properties]


func level(nodes):
	return '[node name="Level" type="Node2D"]\n' + "".join(nodes)


func open(path):
	if path not in EditorInterface.get_open_scenes():
		opened += 1
	EditorInterface.open_scene_from_path(path)
	EditorInterface.set_main_screen_editor("2D")
	await frames(4)
	root = EditorInterface.get_edited_scene_root()


func select(nodes):
	selection.clear()
	for each in nodes:
		selection.add_node(each)
	await frames(4)


func history():
	var manager = EditorInterface.get_editor_undo_redo()
	return manager.get_history_undo_redo(manager.get_object_history_id(EditorInterface.get_edited_scene_root()))


func edit(object, property, value):
	var manager = EditorInterface.get_editor_undo_redo()
	manager.create_action("Set " + property)
	manager.add_do_property(object, property, value)
	manager.add_undo_property(object, property, object.get(property))
	manager.commit_action()


func find(top, type):
	return top.find_children("*", type, true, false)


func editor_part(type):
	return find(EditorInterface.get_base_control(), type)[0]


## Presses a key, with Ctrl and Shift if the code has their masks.
func press(code):
	for pressed in [true, false]:
		var key = InputEventKey.new()
		key.keycode = code & KEY_CODE_MASK
		key.ctrl_pressed = code & KEY_MASK_CTRL != 0
		key.shift_pressed = code & KEY_MASK_SHIFT != 0
		key.pressed = pressed
		get_viewport().push_input(key)
	await frames(2)


func undo():
	await press(KEY_MASK_CTRL | KEY_Z)


func redo():
	await press(KEY_MASK_CTRL | KEY_MASK_SHIFT | KEY_Z)


## Sends a mouse event to a place in the scene.
func point(event, place):
	var overlay = editor_part("CanvasItemEditorViewport")
	event.position = overlay.get_global_transform() * view.global_canvas_transform * place
	event.global_position = event.position
	get_viewport().push_input(event)


func button(place, pressed, shift = false):
	var event = InputEventMouseButton.new()
	event.button_index = MOUSE_BUTTON_LEFT
	event.pressed = pressed
	event.shift_pressed = shift
	point(event, place)


func click(place, shift = false):
	button(place, true, shift)
	button(place, false, shift)
	await frames(3)
	return selection.get_selected_nodes().map(func(each): return str(each.name))


func drag(from, to):
	button(from, true)
	for part in [0.5, 1.0]:
		var motion = InputEventMouseMotion.new()
		motion.button_mask = MOUSE_BUTTON_MASK_LEFT
		point(motion, from.lerp(to, part))
	button(to, false)
	await frames(3)


## For each place, the colours that the view shows there in the next frames. Nothing asks the editor to redraw.
func colors_at(places, count = 14):
	RenderingServer.render_loop_enabled = true
	await frames(2)
	var seen = places.map(func(_place): return [])
	for _frame in count:
		await frames(1)
		var image = view.get_texture().get_image()
		for index in places.size():
			var color = image.get_pixelv(view.global_canvas_transform * places[index])
			if seen[index].is_empty() or seen[index].back() != color:
				seen[index].append(color)
	RenderingServer.render_loop_enabled = false
	return seen


func same_colors(seen, wanted, what):
	check(seen.all(wanted.has) and wanted.all(seen.has), "%s: saw %s, want %s" % [what, seen, wanted])


## The inspector's row for a property.
func row_of(object, property):
	for row in find(EditorInterface.get_inspector(), "EditorProperty"):
		if row.get_edited_object() == object and row.get_edited_property() == property:
			return row
	return null


## What a property's drop-down lists.
func choices(object, property):
	var lists = find(row_of(object, property), "OptionButton")
	return (
		[] if lists.is_empty() else range(lists[0].item_count).map(lists[0].get_item_text).filter(func(it): return it)
	)


## The warning beside a node in the scene tree.
func warning_of(wanted):
	await get_tree().create_timer(0.9).timeout
	var tree = find(editor_part("SceneTreeDock").get_tree_editor(), "Tree")[0]
	var item = tree.get_root()
	while item.get_metadata(0) != wanted.get_path():
		item = item.get_next_in_tree()
	var tips = range(item.get_button_count(0)).map(func(index): return item.get_button_tooltip_text(0, index))
	var warnings = tips.filter(func(tip): return "configuration warning" in tip)
	return " ".join("".join(warnings).replace("\n", " ").split(" ", false))


func screen():
	RenderingServer.render_loop_enabled = true
	var image = await capture(get_viewport())
	RenderingServer.render_loop_enabled = false
	return image


func screenshot(title):
	return save_picture(await screen(), title)
