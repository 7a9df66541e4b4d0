@tool
extends Logger
## Collects the errors and warnings that the engine, scripts and the extension log, from any thread.

enum Kind { ERROR, WARNING, FATAL }

var _entries: Array[Dictionary] = []
var _mutex: Mutex = Mutex.new()


## Removes and returns the entries so far, each with a `kind` and a `text`.
## FATAL ones are panics and script errors, which no test may excuse.
func take() -> Array[Dictionary]:
	_mutex.lock()
	var taken: Array[Dictionary] = _entries
	_entries = []
	_mutex.unlock()
	return taken


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	_script_backtraces: Array[ScriptBacktrace]
) -> void:
	var text: String = (code + " " + rationale).strip_edges()
	if _is_container_fault(text):
		return
	var kind: Kind = Kind.WARNING if error_type == ERROR_TYPE_WARNING else Kind.ERROR
	if error_type == ERROR_TYPE_SCRIPT or text.contains("[panic") or text.contains("panicked"):
		kind = Kind.FATAL
	_mutex.lock()
	_entries.append({"kind": kind, "text": text})
	_mutex.unlock()


## Some release templates fail to disconnect a container from its child (godotengine/godot#94868).
static func _is_container_fault(text: String) -> bool:
	var names: Array[String] = ["size_flags_changed", "visibility_changed"]
	var ends: Callable = func(name: String) -> bool: return text.ends_with("Signal: '%s', callable: ''." % name)
	return not OS.is_debug_build() and text.contains("disconnect a nonexistent connection") and names.any(ends)
