extends Label
## The frame time and a throng's figures, renewed a few times a second.

const PERIOD_USEC: int = 250_000

var throng: Throng2D:
	set(value):
		throng = value
		text = ""
		_restart()

var _frames: int
var _since: int


func _process(_delta: float) -> void:
	_frames += 1
	var elapsed: int = Time.get_ticks_usec() - _since
	if throng and (elapsed >= PERIOD_USEC or text.is_empty()):
		text = describe(throng, elapsed / 1000.0 / _frames)
		_restart()


static func describe(subject: Throng2D, frame_msec: float) -> String:
	var stats: Dictionary = subject.get_stats()
	var parts: PackedStringArray = [
		"%s units" % with_commas(stats.units),
		"%s drawn" % with_commas(stats.drawn),
		"%d %s" % [stats.batches, "batch" if stats.batches == 1 else "batches"],
		"step %.2f ms" % (stats.step_usec / 1000.0),
		"frame %.1f ms" % frame_msec,
	]
	return "  ·  ".join(parts)


static func with_commas(number: int) -> String:
	@warning_ignore("integer_division")
	return str(number) if number < 1000 else "%s,%03d" % [with_commas(number / 1000), number % 1000]


func _restart() -> void:
	_frames = 0
	_since = Time.get_ticks_usec()
