@tool
extends EditorPlugin
## Plays the user's part in the editor: installs the zip if one is given, builds a game, saves it and quits.
## Throng's classes are named in strings only, since they may not be installed when this compiles.

const UnthreadedText = preload("unthreaded_text.gd")
const COLORS = [Color.RED, Color.GREEN, Color.BLUE, Color.YELLOW]
const QUIET_FRAMES = 15

# Loading an extension reloads every script, which cancels what they await. So the install goes step by step.
var _steps = []
var _quiet_frames = 0


func _ready():
	if not OS.has_environment("THRONG_PICTURE"):
		return
	UnthreadedText.enforce(get_tree())
	EditorInterface.set_main_screen_editor.call_deferred("2D")
	_steps = ["choose_zip", "install", "dismiss_success", "work"] if OS.has_environment("THRONG_ZIP") else ["work"]


func _process(_delta):
	_quiet_frames = 0 if EditorInterface.get_resource_filesystem().is_scanning() else _quiet_frames + 1
	if _quiet_frames >= QUIET_FRAMES and not _steps.is_empty():
		_quiet_frames = 0
		call(_steps.pop_front())


func work():
	if ClassDB.class_exists("Throng2D"):
		await build_game()
	else:
		push_error("The addon's classes are not there without a restart.")
	for dialog in open_dialogs():
		push_error("A dialog is open: " + dialog.dialog_text)
	RenderingServer.force_draw()
	get_viewport().get_texture().get_image().save_png(OS.get_environment("THRONG_PICTURE"))
	print("The editor is done.")
	get_tree().quit()


func settle():
	_quiet_frames = 0
	while _quiet_frames < QUIET_FRAMES:
		await get_tree().process_frame


func open_dialogs():
	return get_tree().root.find_children("*", "AcceptDialog", true, false).filter(func(dialog): return dialog.visible)


# AssetLib > Import...
func choose_zip():
	if ClassDB.class_exists("Throng2D"):
		push_error("The addon was there before it was installed.")
	var library = get_tree().root.find_children("*", "EditorAssetLibrary", true, false)[0]
	library.find_children("*", "EditorFileDialog", false, false)[0].file_selected.emit(OS.get_environment("THRONG_ZIP"))


func install():
	# The installer's progress bar runs frames of its own.
	set_process(false)
	open_dialogs()[0].get_ok_button().pressed.emit()
	set_process(true)


func dismiss_success():
	for dialog in open_dialogs():
		if dialog.dialog_text.contains("installed successfully"):
			dialog.hide()


func build_game():
	var frames = await make_art()

	var unit = await new_scene(ClassDB.instantiate("AnimatorController"), "res://unit.tscn")
	add(unit, "ActiveAnimation").sprite_frames = frames
	await save()

	var root = await new_scene(Node2D.new(), "res://main.tscn")
	root.set_script(load("res://game.gd"))
	var throng = add(root, "Throng2D")
	throng.process_callback = ClassDB.class_get_integer_constant("Throng2D", "PROCESS_MANUAL")
	var controller = add(throng, "AnimatorController")
	controller.position = Vector2(20, 20)
	add(controller, "ActiveAnimation").sprite_frames = frames
	EditorInterface.edit_node(controller)
	await save()

	ProjectSettings.set_setting("application/run/main_scene", "res://main.tscn")
	ProjectSettings.save()


# Four frames of one colour each, with a white left edge to tell a flip by.
func make_art():
	var sheet = Image.create_empty(64, 16, false, Image.FORMAT_RGBA8)
	for index in COLORS.size():
		sheet.fill_rect(Rect2i(index * 16, 0, 16, 16), COLORS[index])
		sheet.fill_rect(Rect2i(index * 16, 0, 4, 16), Color.WHITE)
	sheet.save_png("res://sheet.png")
	EditorInterface.get_resource_filesystem().scan()
	await settle()
	var clips = {"idle": {"first": 0, "count": 2}, "move": {"first": 2, "count": 2}}
	var frames = ClassDB.class_call_static("ThrongSheets", "from_grid", load("res://sheet.png"), Vector2i(16, 16), clips)
	ResourceSaver.save(frames, "res://frames.tres")
	return load("res://frames.tres")


func new_scene(root, path):
	root.name = path.get_file().get_basename().capitalize()
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	ResourceSaver.save(scene, path)
	EditorInterface.open_scene_from_path(path)
	await settle()
	return EditorInterface.get_edited_scene_root()


func add(parent, type):
	var node = ClassDB.instantiate(type)
	parent.add_child(node, true)
	node.owner = EditorInterface.get_edited_scene_root()
	return node


func save():
	await settle()
	if EditorInterface.save_scene() != OK:
		push_error("The scene was not saved.")
	await settle()
