class_name ThrongTiming
extends RefCounted
## A summary of repeated measurements, in milliseconds.

var median: float
var p99: float
## With rendering, the median CPU time that the renderer reports for a frame of the main viewport.
var render_cpu: float = 0.0
## With rendering, the draw calls of the last frame.
var draw_calls: int = 0


func _init(samples: PackedFloat64Array) -> void:
	var sorted: PackedFloat64Array = samples.duplicate()
	sorted.sort()
	median = sorted[sorted.size() >> 1]
	p99 = sorted[ceili(sorted.size() * 0.99) - 1]
