extends ThrongTest
## Tests that are wrong on purpose. The `runner` suite requires each to fail, and for the right reason.


func sound():
	expect_error("wanted", 2)
	expect_warning("also wanted")
	push_error("wanted")
	push_error("wanted")
	push_warning("also wanted")
	push_error("taken")
	eq(take_errors(), ["taken"])
	eq(PackedInt64Array([1, 2]), [1, 2])
	eq(get_node_or_null("absent"), null)
	near(Vector2(1, 2), Vector2(1.00001, 2))
	var before = Engine.get_process_frames()
	await frames(3)
	eq(Engine.get_process_frames() - before, 3)
	near(get_process_delta_time(), FRAME_DELTA)


func false_check():
	check(false)


func unequal():
	eq([1, 2], [1, 3])


func not_near():
	near(Vector2(NAN, 0), Vector2.ZERO, 1.0)


func other_pixels():
	var black = Image.create_empty(2, 2, false, Image.FORMAT_RGB8)
	var spotted = black.duplicate()
	spotted.set_pixel(1, 1, Color8(0, 2, 0))
	same_pixels(black, spotted, 1)


func no_assertion():
	await frames(1)


func engine_error():
	check(get_node("absent") == null)


func warning():
	check(true)
	push_warning("careful")


func missing_error():
	expect_error("never logged")


func repeated_error():
	expect_error("again")
	push_error("again")
	push_error("again")


func script_error():
	allow_errors()
	check(true)
	await frames(1)
	var nothing = null
	nothing.explode()


func panic():
	allow_errors()
	check(true)
	ClassDB.class_call_static("PanicProbe", "panic")


func crash():
	check(true)
	OS.kill(OS.get_process_id())


func hang():
	check(true)
	time_limit(1)
	await renamed


func leaked_node():
	check(Node.new())


func leak_at_exit():
	var cycle = RefCounted.new()
	cycle.set_meta("itself", cycle)
	check(true)
