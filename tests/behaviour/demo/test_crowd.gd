extends "res://behaviour/demo/in_the_demo.gd"


func test_a_hundred_thousand_walk_turn_attack_and_die():
	var throng: Throng2D = main.scene.throng
	await frames(4 * 60)
	eq(throng.get_unit_count(), 100_000)
	var ids = throng.get_units()
	for kind in main.scene.KINDS:
		eq(throng.filter_units(ids, kind).size(), 50_000)
		for state in [&"idle", &"move", &"attack", &"death"]:
			check(throng.filter_units(ids, kind, -1, state).size() > 500, "%s in %s" % [state, kind.resource_path])
	near(throng.get_unit_flip_h_many(ids).count(1), 50_000, 10_000, "about half face left")
	check(main.get_node("%Figures").text.begins_with("100,000 units"), main.get_node("%Figures").text)


func test_the_slider_goes_from_a_thousand_to_a_million():
	var slider: Slider = main.scene.get_node("%Count")
	slider.value = slider.max_value
	await frames(2)
	eq(main.scene.throng.get_unit_count(), 1_000_000)
	eq(main.scene.get_node("%CountLabel").text, "1,000,000")
	slider.value = slider.min_value
	await frames(8 * 60)
	eq(main.scene.throng.get_unit_count(), 1000)


func test_show_all_brings_everyone_into_view():
	main.scene.populate(10_000)
	await frames(2)
	check(main.scene.throng.get_stats().drawn < 5000, "close up, most are culled")
	main.scene.show_all()
	await frames(100)
	eq(main.scene.throng.get_stats().drawn, 10_000)


func test_the_wheel_zooms_about_the_pointer():
	await frames(1)
	var wheel = InputEventMouseButton.new()
	wheel.button_index = MOUSE_BUTTON_WHEEL_UP
	wheel.pressed = true
	wheel.position = Vector2(300, 250)
	var before = view.canvas_transform
	view.push_input(wheel)
	await frames(2)
	check(view.canvas_transform.get_scale().x > before.get_scale().x)
	near(view.canvas_transform.affine_inverse() * wheel.position, before.affine_inverse() * wheel.position, 0.01)


func test_keys_and_buttons_change_the_scene():
	var key = InputEventKey.new()
	key.physical_keycode = KEY_2
	key.pressed = true
	view.push_input(key)
	await frames(2)
	eq(main.scene.name, &"Survivors")
	for tab in ["Battle", "Crowd"]:
		main.get_node("%Tabs/" + tab).pressed.emit()
		await frames(2)
		eq(main.scene.name, tab)
