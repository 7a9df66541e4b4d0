extends ThrongTest


func test_frames_have_a_fixed_delta_and_one_physics_tick():
	var ticks = Engine.get_physics_frames()
	await frames(5)
	eq(Engine.get_physics_frames() - ticks, 5)
	near(get_process_delta_time(), FRAME_DELTA)


func test_the_checkout_can_be_read():
	check(FileAccess.get_file_as_string(repo_path("LICENSE")).contains("MIT"))


func test_errors_are_heard():
	expect_error("Node not found")
	eq(get_node("absent"), null)
