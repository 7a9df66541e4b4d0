class_name ThrongBench
extends Node
## The base of every benchmark file. Each `bench_*` method runs on a new instance, which is in the tree.
## A file with the line `const RENDERED := true` runs in a window, once on each renderer.

const Plan := preload("res://harness/plan.gd")
## The delta of every frame, in seconds.
const FRAME_DELTA: float = 1.0 / 60.0
## The size of the main viewport, with or without a window.
const VIEW_SIZE: Vector2i = Vector2i(1280, 720)


## Times `count` whole iterations of the main loop, after `warm_up` more. `each_frame` is called at the start of each.
## `prepare` is called before that, and is not timed.
func time_frames(
	count: int = 120, warm_up: int = 20, each_frame: Callable = Callable(), prepare: Callable = Callable()
) -> ThrongTiming:
	var view: RID = get_viewport().get_viewport_rid()
	var rendered: bool = DisplayServer.get_name() != "headless"
	RenderingServer.viewport_set_measure_render_time(view, rendered)
	var whole: PackedFloat64Array = []
	var render: PackedFloat64Array = []
	await get_tree().process_frame
	for frame: int in warm_up + count:
		if prepare.is_valid():
			prepare.call()
		var start: int = Time.get_ticks_usec()
		if each_frame.is_valid():
			each_frame.call()
		await get_tree().process_frame
		whole.append((Time.get_ticks_usec() - start) / 1000.0)
		render.append(
			RenderingServer.viewport_get_measured_render_time_cpu(view) + RenderingServer.get_frame_setup_time_cpu()
		)
	var timing: ThrongTiming = ThrongTiming.new(whole.slice(warm_up))
	timing.render_cpu = ThrongTiming.new(render.slice(warm_up)).median
	timing.draw_calls = int(Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME))
	return timing


## Times `count` calls of `work`, after `warm_up` more. `prepare` is called before each, and is not timed.
## The clock counts microseconds, so let `work` repeat anything that is quicker than about 50 of them.
func time_call(work: Callable, count: int = 15, warm_up: int = 2, prepare: Callable = Callable()) -> ThrongTiming:
	var samples: PackedFloat64Array = []
	for call_index: int in warm_up + count:
		if prepare.is_valid():
			prepare.call()
		var start: int = Time.get_ticks_usec()
		work.call()
		samples.append((Time.get_ticks_usec() - start) / 1000.0)
	return ThrongTiming.new(samples.slice(warm_up))


## Frees every child, last first as that is quickest, and lets a frame pass.
func clear() -> void:
	var children: Array[Node] = get_children()
	children.reverse()
	for child: Node in children:
		child.free()
	await get_tree().process_frame


## The memory that this process holds in RAM.
func resident_bytes() -> int:
	if OS.get_name() == "Linux":
		var status: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
		var line: String = status.get_line()
		while not line.begins_with("VmRSS:") and not status.eof_reached():
			line = status.get_line()
		return line.to_int() * 1024
	var output: Array = []
	if OS.get_name() == "Windows":
		OS.execute("powershell", ["-Command", "(Get-Process -Id %d).WorkingSet64" % OS.get_process_id()], output)
		return str(output[0]).to_int()
	OS.execute("ps", ["-o", "rss=", "-p", str(OS.get_process_id())], output)
	return str(output[0]).to_int() * 1024


## Fails the benchmark unless `condition` holds. Use it to show that the timed work was really done.
func require(condition: bool, what: String) -> void:
	if not condition:
		push_error("The benchmark requires that %s." % what)


## A row whose ratio is `baseline / ours`, both in ms, and should be `at_least` (NAN: no target).
## Naming the baseline in `chart_baseline` puts the row in the README's chart.
func report_faster(
	title: String, ours: float, baseline: float, at_least: float = NAN, chart_baseline: String = ""
) -> void:
	_report("faster", title, ours, at_least, {"baseline": baseline, "chart_baseline": chart_baseline})


## A row whose ratio is `ours / baseline`, both in ms, and should be `at_most` (NAN: no target).
func report_cost(title: String, ours: float, baseline: float, at_most: float = NAN) -> void:
	_report("cost", title, ours, at_most, {"baseline": baseline})


## A plain figure, which should be `at_most` (NAN: no target).
func report_figure(title: String, value: float, unit: String, at_most: float = NAN) -> void:
	_report("figure", title, value, at_most, {"unit": unit})


func _report(kind: String, title: String, ours: float, target: float, more: Dictionary) -> void:
	var row: Dictionary = more.merged({"kind": kind, "title": title, "ours": ours})
	if not is_nan(target):
		row.target = target
	Plan.send("row", row)
