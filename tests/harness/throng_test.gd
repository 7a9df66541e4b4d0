@tool
class_name ThrongTest
extends Node
## The base of every test file. Each `test_*` method runs on a new instance, which is in the tree and is freed
## afterwards with its children. Assertions return whether they held, and the test goes on either way.

const ErrorLog := preload("res://harness/error_log.gd")
const Pictures := preload("res://harness/pictures.gd")
const Plan := preload("res://harness/plan.gd")
const Verdict := preload("res://harness/verdict.gd")
## The delta of every real frame, in seconds.
const FRAME_DELTA: float = 1.0 / 60.0

var _verdict: Verdict


## Override to prepare each test. May await.
func before_each() -> void:
	pass


## Override to tidy up after each test. May await.
func after_each() -> void:
	pass


func check(condition: Variant, msg: String = "") -> bool:
	_verdict.count_assertion()
	return true if condition else _fail("check failed", msg)


## Exact equality. Arrays and packed arrays compare by element, as do int with float and String with StringName.
func eq(got: Variant, want: Variant, msg: String = "") -> bool:
	_verdict.count_assertion()
	return _matches(got, want, 0.0) or _fail("got %s, want %s" % [_show(got), _show(want)], msg)


## Equality within `tolerance` in each component, for numbers, vectors, colours, rects, transforms and arrays of them.
func near(got: Variant, want: Variant, tolerance: float = 1e-4, msg: String = "") -> bool:
	_verdict.count_assertion()
	return _matches(got, want, tolerance) or _fail("got %s, want %s ± %s" % [_show(got), _show(want), tolerance], msg)


## Exactly `count` errors that contain `substring` must be logged between now and the end of the test.
func expect_error(substring: String, count: int = 1) -> void:
	_verdict.expect(ErrorLog.Kind.ERROR, substring, count)


## Exactly `count` warnings that contain `substring` must be logged between now and the end of the test.
func expect_warning(substring: String, count: int = 1) -> void:
	_verdict.expect(ErrorLog.Kind.WARNING, substring, count)


## Errors and warnings do not fail this test. Panics and script errors still do.
func allow_errors() -> void:
	_verdict.tolerates_errors = true


## The unexpected errors and warnings since the last call. Those taken no longer fail the test.
func take_errors() -> PackedStringArray:
	return _verdict.take_unexpected()


## Gives this test `seconds` of real time from now, in place of the default.
func time_limit(seconds: float) -> void:
	Plan.send("time_limit", {"seconds": seconds})


## Lets exactly `count` whole frames run.
func frames(count: int = 1) -> void:
	for frame: int in count:
		await get_tree().process_frame


## Loads a resource in the background, while frames go on.
func load_on_a_thread(path: String, use_sub_threads: bool = false) -> Resource:
	eq(ResourceLoader.load_threaded_request(path, "", use_sub_threads), OK)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames()
	# Godot leaks its own token if the result is fetched before the loading thread has let go of it.
	OS.delay_msec(100)
	return ResourceLoader.load_threaded_get(path)


## A child viewport that is drawn every frame, with nearest filtering, on the default opaque grey.
func make_view(size: Vector2i) -> SubViewport:
	var view: SubViewport = SubViewport.new()
	view.size = size
	view.disable_3d = true
	view.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	view.canvas_item_default_texture_filter = Viewport.DEFAULT_CANVAS_ITEM_TEXTURE_FILTER_NEAREST
	add_child(view)
	return view


## Lets one whole frame run, and returns what it drew in `view`, as RGBA8.
func capture(view: Viewport) -> Image:
	if DisplayServer.get_name() == "headless":
		_fail("nothing is drawn here", "move this test to tests/pixels")
		return Image.create_empty(1, 1, false, Image.FORMAT_RGBA8)
	# The editor draws only when something has changed.
	var was_idle: bool = OS.low_processor_usage_mode
	OS.low_processor_usage_mode = false
	await RenderingServer.frame_post_draw
	OS.low_processor_usage_mode = was_idle
	var image: Image = view.get_texture().get_image()
	image.convert(Image.FORMAT_RGBA8)
	await get_tree().process_frame
	return image


## No channel of any pixel differs by more than `tolerance`, out of 255. A failure saves both and their difference.
func same_pixels(a: Image, b: Image, tolerance: int = 0, msg: String = "") -> bool:
	_verdict.count_assertion()
	var difference: String = Pictures.compare(a, b, tolerance, _verdict.title)
	return difference.is_empty() or _fail(difference, msg)


## Saves target/pictures/`picture_name`.RENDERER.png and returns its path.
func save_picture(image: Image, picture_name: String) -> String:
	return Pictures.save(image, picture_name.trim_suffix(".png"))


## The absolute path of a file in the checkout.
func repo_path(relative: String) -> String:
	return OS.get_environment("THRONG_REPO").path_join(relative).simplify_path()


## The absolute path of a file in ../shared. If it is absent this gives "", and the test is reported as skipped.
func shared_path(relative: String) -> String:
	var path: String = repo_path("../shared".path_join(relative))
	if FileAccess.file_exists(path) or DirAccess.dir_exists_absolute(path):
		return path
	_verdict.count_assertion()
	Plan.send("skip", {"reason": "../shared/%s is absent" % relative})
	return ""


func _fail(what: String, msg: String) -> bool:
	var place: String = ""
	for frame: Dictionary in get_stack():
		if frame.source != "res://harness/throng_test.gd":
			place = "%s:%d: " % [frame.source.get_file(), frame.line]
			break
	_verdict.fail(place + (what if msg.is_empty() else "%s: %s" % [msg, what]))
	return false


func _show(value: Variant) -> String:
	return (str(value) if typeof(value) == TYPE_OBJECT else var_to_str(value).replace("\n", " ")).left(400)


func _matches(got: Variant, want: Variant, tolerance: float) -> bool:
	if typeof(got) == typeof(want) and got == want:
		return true
	if (got is float or got is int) and (want is float or want is int):
		return got == want or (tolerance > 0.0 and absf(got - want) <= tolerance)
	if (got is String or got is StringName) and (want is String or want is StringName):
		return got == want
	if typeof(got) >= TYPE_ARRAY and typeof(want) >= TYPE_ARRAY:
		return _all_match(Array(got), Array(want), tolerance)
	if typeof(got) == typeof(want):
		return not _parts(got).is_empty() and _all_match(_parts(got), _parts(want), tolerance)
	# A null object is not of the same type as null.
	return typeof(got) in [TYPE_NIL, TYPE_OBJECT] and typeof(want) in [TYPE_NIL, TYPE_OBJECT] and got == want


func _all_match(got: Array, want: Array, tolerance: float) -> bool:
	if got.size() != want.size():
		return false
	for index: int in got.size():
		if not _matches(got[index], want[index], tolerance):
			return false
	return true


func _parts(value: Variant) -> Array:
	match typeof(value):
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return [value.x, value.y]
		TYPE_COLOR:
			return [value.r, value.g, value.b, value.a]
		TYPE_RECT2, TYPE_RECT2I:
			return [value.position, value.size]
		TYPE_TRANSFORM2D:
			return [value.x, value.y, value.origin]
	return []
