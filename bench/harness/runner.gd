extends Node
## Runs the planned benchmarks one after another, each on a new instance of its script, and quits.

const Plan := preload("res://harness/plan.gd")


func _ready() -> void:
	# With no window the root viewport would be tiny, and so would everything that counts as in view.
	get_window().size = ThrongBench.VIEW_SIZE
	await get_tree().process_frame
	for case: Dictionary in Plan.cases():
		Plan.send("begin")
		var bench: ThrongBench = Plan.instantiate(case.file) as ThrongBench
		if bench == null:
			Plan.send("end", {"failures": ["the file is not a working script that extends ThrongBench"]})
			continue
		add_child(bench)
		await bench.call(case.method)
		await bench.clear()
		bench.queue_free()
		await get_tree().process_frame
		Plan.send("end")
	get_tree().quit.call_deferred()
