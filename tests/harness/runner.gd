@tool
extends Node
## Runs the planned tests one after another, each on a new instance of its script, and quits.

const ErrorLog := preload("res://harness/error_log.gd")
const Plan := preload("res://harness/plan.gd")
const Verdict := preload("res://harness/verdict.gd")

var _log: ErrorLog = ErrorLog.new()


func _ready() -> void:
	# The editor also makes this node when it opens the main scene.
	if not Plan.is_given() or is_part_of_edited_scene():
		return
	OS.add_logger(_log)
	await get_tree().process_frame
	for case: Dictionary in Plan.cases():
		_log.take()
		Plan.send("begin")
		var failures: PackedStringArray = await _run(case.file, case.method)
		Plan.send("end", {"failures": failures, "judged_errors": true})
	OS.remove_logger(_log)
	get_tree().quit.call_deferred()


func _run(file: String, method: String) -> PackedStringArray:
	var verdict: Verdict = Verdict.new("%s.%s" % [file.get_file().get_basename(), method], _log)
	var orphans: int = _count_orphans()
	var test: ThrongTest = Plan.instantiate(file) as ThrongTest
	if test == null:
		verdict.fail("the file is not a working script that extends ThrongTest")
		return verdict.close()
	test._verdict = verdict
	add_child(test)
	await test.before_each()
	await test.call(method)
	await test.after_each()
	test.queue_free()
	_reset_engine()
	# One frame frees the test, and one more frees what that queued.
	await get_tree().process_frame
	await get_tree().process_frame
	if _count_orphans() > orphans:
		verdict.fail("leaked %d node(s) outside the tree" % (_count_orphans() - orphans))
	return verdict.close()


func _reset_engine() -> void:
	if Engine.is_editor_hint():
		return
	get_tree().paused = false
	get_tree().physics_interpolation = false
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = 60


# The editor keeps nodes of its own outside the tree, for undo; there, only the check at exit applies.
func _count_orphans() -> int:
	return 0 if Engine.is_editor_hint() else int(Performance.get_monitor(Performance.OBJECT_ORPHAN_NODE_COUNT))
