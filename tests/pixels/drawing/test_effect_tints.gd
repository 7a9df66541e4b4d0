extends "res://behaviour/fighting/fight_case.gd"


func test_an_effects_tint_multiplies_a_units_own_while_it_lasts():
	var view = make_view(Vector2i(64, 16))
	throng.reparent(view)
	var node = make_controller({"position": Vector2(40, 8), "modulate": Color.YELLOW})
	throng.add_child(node)
	var ids = [spawn(Vector2(8, 8)), spawn(Vector2(24, 8), {"tint": Color.YELLOW}), node.get_unit()]
	spawn(Vector2(56, 8))
	var colors = func(picture): return [8, 24, 40, 56].map(func(x): return picture.get_pixel(x, 8))
	throng.apply_effect_many(ids, make_effect(&"poison", {"tint": Color.CYAN}))
	run(1)
	eq(colors.call(await capture(view)), [Color.CYAN, Color.GREEN, Color.GREEN, Color.WHITE])
	run(60)
	eq(colors.call(await capture(view)), [Color.WHITE, Color.YELLOW, Color.YELLOW, Color.WHITE])
