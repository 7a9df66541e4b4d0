@tool
extends RefCounted
## The link with `cargo xtask`: reads the cases that it asks for, and prints the events that it reads back.
## The benchmarks use this file too.

const EXTENSION: String = "res://addons/throng/throng.gdextension"


static func is_given() -> bool:
	return OS.has_environment("THRONG_PLAN")


## The cases to run, each with a `file` and a `method`. There are none if Godot did not start as asked.
static func cases() -> Array:
	if not GDExtensionManager.is_extension_loaded(EXTENSION):
		push_error("The extension did not load.")
		return []
	var renderer: String = OS.get_environment("THRONG_RENDERER")
	if not renderer.is_empty() and renderer != RenderingServer.get_current_rendering_method():
		push_error("Godot could not use the %s renderer; install a driver for it." % renderer)
		return []
	return JSON.parse_string(FileAccess.get_file_as_string(OS.get_environment("THRONG_PLAN")))


## A new instance of the script in `file`, or null and an error.
static func instantiate(file: String) -> Node:
	var script: GDScript = load("res://" + file)
	if script == null or not script.can_instantiate():
		push_error("%s does not compile%s." % [file, ", or lacks @tool" if Engine.is_editor_hint() else ""])
		return null
	return script.new()


static func send(event: String, fields: Dictionary = {}) -> void:
	print("@throng ", JSON.stringify(fields.merged({"event": event})))
