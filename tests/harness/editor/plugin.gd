@tool
extends EditorPlugin
## Starts the runner inside the editor, when the editor was given a plan.

const Plan := preload("res://harness/plan.gd")
const UnthreadedText := preload("unthreaded_text.gd")


func _ready() -> void:
	if not Plan.is_given():
		return
	UnthreadedText.enforce(get_tree())
	# The 3D view, where the editor starts, is slow on a software renderer.
	EditorInterface.set_main_screen_editor.call_deferred("2D")
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	var quiet_frames: int = 0
	while quiet_frames < 10:
		await get_tree().process_frame
		quiet_frames = 0 if files.is_scanning() else quiet_frames + 1
	var runner: GDScript = load("res://harness/runner.gd")
	add_child(runner.new())
