extends ThrongTest
## Game code that runs in the middle of the throng's work: a Logger, or the script of a texture or a state.

const Kit = preload("../kit.gd")

var throng


class Listener:
	extends Logger
	var work: Callable

	func _log_error(_function, _file, _line, _code, _rationale, _notify, _type, _traces):
		work.call()


class ScriptedTexture:
	extends Texture2D
	var work: Callable

	func _get_width():
		var once = work
		work = Callable()
		if once.is_valid():
			once.call()
		return 4

	func _get_height():
		return 4


func before_each():
	throng = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})


func _art_that_runs(work):
	var art = SpriteFrames.new()
	art.add_frame(&"default", Kit.with(ScriptedTexture.new(), {"work": work}))
	return art


func test_a_logger_may_call_the_throng_that_logged():
	var counts = []
	var listener = Listener.new()
	listener.work = func():
		throng.speed_scale = 2.0
		counts.append(throng.get_unit_count())
	var lossy = Kit.unit()
	lossy.add_child(Timer.new())
	var scene = Kit.pack(lossy)
	expect_warning("Timer")
	expect_error("kind is null")
	OS.add_logger(listener)
	throng.spawn(scene, Vector2.ZERO)
	throng.spawn(null, Vector2.ZERO)
	OS.remove_logger(listener)
	eq([counts, throng.speed_scale], [[1, 1], 2.0])


func test_a_texture_that_calls_the_throng_while_it_draws_gets_an_error():
	throng.spawn(_art_that_runs(func(): throng.clear()), Vector2.ZERO)
	await frames(3)
	var errors = str(take_errors())
	check("Throng2D.clear: it was called by a script that ran while Throng was" in errors, errors)
	eq(throng.get_unit_count(), 1)


func test_a_texture_may_free_and_add_nodes_while_the_throng_draws():
	var units = [Kit.unit(), Kit.unit(), Kit.unit()]
	var newcomer = Kit.picture()
	units.map(throng.add_child)
	var work = func():
		units[0].free()
		units[1].get_child(0).free()
		throng.add_child(newcomer)
	var baked = throng.spawn(_art_that_runs(work), Vector2.ZERO)
	await frames(3)
	take_errors()
	var expected = [baked, units[1].get_unit(), units[2].get_unit(), newcomer.get_unit()]
	eq(throng.filter_units(expected, null), expected)
	eq(throng.get_unit_count(), 4)
