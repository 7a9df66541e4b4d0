extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

var throng


func before_each():
	throng = Kit.throng(self)


func walker(names, layer_properties = {}):
	var clips = {}
	for clip in names:
		clips[clip] = 4
	var node = Kit.unit(clips, {}, layer_properties)
	throng.add_child(node)
	return node


## The clip shown after heading one way, with a * if it is mirrored.
func heading(node, velocity, seconds = 0.0):
	node.velocity = velocity
	throng.advance(seconds)
	return node.get_child(0).animation + ("*" if node.get_child(0).flip_h else "")


## Right first, then clockwise.
func around(node, ways):
	return range(ways).map(func(way): return heading(node, Vector2.from_angle(way * TAU / ways) * 50))


func test_four_ways_as_artists_name_them():
	var namings = [
		["walk_right", "walk_down", "walk_left", "walk_up"],
		["walk-right", "walk-down", "walk-left", "walk-up"],
		["WalkRight", "WalkDown", "WalkLeft", "WalkUp"],
		["walk e", "walk s", "walk w", "walk n"],
		["WALK_EAST", "WALK_SOUTH", "WALK_WEST", "WALK_NORTH"],
		["right_walk", "front_walk", "left_walk", "back_walk"],
	]
	for names in namings:
		eq(around(walker(names), 4), names)


func test_eight_ways():
	var namings = [
		["e", "se", "s", "sw", "w", "nw", "n", "ne"].map(func(way): return "walk_" + way),
		["right", "down_right", "down", "down_left", "left", "up_left", "up", "right_up"].map(
			func(way): return "run_" + way
		),
		["E", "SE", "S", "SW", "W", "NW", "N", "NE"].map(func(way): return "Walk" + way),
		["right", "front_right", "front", "front_left", "left", "back_left", "back", "back_right"].map(
			func(way): return way + "_walk"
		),
	]
	for names in namings:
		eq(around(walker(names), 8), names)


func test_a_missing_side_is_the_other_mirrored():
	eq(around(walker(["walk_side", "walk_up", "walk_down"]), 4), ["walk_side", "walk_down", "walk_side*", "walk_up"])
	eq(around(walker(["walk_left", "walk_up", "walk_down"]), 4), ["walk_left*", "walk_down", "walk_left", "walk_up"])
	eq(around(walker(["walk", "walk_up"]), 4), ["walk", "walk", "walk*", "walk_up"])
	eq(around(walker(["walk_left", "walk_right"]), 4), ["walk_right", "walk_right", "walk_left", "walk_left"])
	var five = around(walker(["walk_e", "walk_se", "walk_s", "walk_n", "walk_ne"]), 8)
	eq(five, ["walk_e", "walk_se", "walk_s", "walk_se*", "walk_e*", "walk_ne*", "walk_n", "walk_ne"])
	var looks_left = walker(["walk_side", "walk_up", "walk_down"], {"faces_left": true})
	eq(around(looks_left, 4), ["walk_side*", "walk_down", "walk_side", "walk_up"])


func test_it_faces_down_until_it_moves_and_then_keeps_its_way():
	var node = walker(["idle_down", "idle_up", "idle_side", "walk_down", "walk_up", "walk_side"])
	eq(node.get_child(0).animation, &"idle_down")
	heading(node, Vector2.LEFT)
	eq(heading(node, Vector2.ZERO), "idle_side*")
	eq(throng.get_unit_animation(node.get_unit()), &"idle")
	node.facing = Vector2(0, -0.001)
	eq(heading(node, Vector2.RIGHT), "walk_up", "facing outranks velocity, however short it is")


func test_turning_keeps_the_phase():
	var node = Kit.unit({"walk_left": 4, "walk_up": 4, "walk_down": [8, 10.0, true]})
	throng.add_child(node)
	var layer = node.get_child(0)
	heading(node, Vector2.LEFT, 0.26)
	var heard = Kit.listen_to_sprite(layer)
	eq([heading(node, Vector2.UP), layer.frame, heard], ["walk_up", 2, ["animation_changed"]])
	near(layer.frame_progress, 0.6)
	eq([heading(node, Vector2.DOWN), layer.frame], ["walk_down", 5])
	near(layer.frame_progress, 0.2)


func test_a_heading_on_a_border_does_not_flicker():
	var four = ["walk_e", "walk_s", "walk_w", "walk_n"]
	for names in [four, four + ["walk_se", "walk_sw", "walk_ne", "walk_nw"]]:
		var node = walker(names)
		for border in names.size():
			var angle = (border + 0.5) * TAU / names.size()
			var seen = {}
			for step in 20:
				seen[heading(node, Vector2.from_angle(angle + (0.04 if step % 2 else -0.04)) * 50)] = true
			eq(seen.size(), 1, "%s at border %d" % [seen.keys(), border])


func test_a_clip_played_by_its_full_name_is_just_that_clip():
	var node = walker(["walk", "jump_up", "jump_down"])
	heading(node, Vector2.RIGHT)
	node.get_child(0).play(&"jump_up")
	eq(heading(node, Vector2(-1, 9)), "jump_up*")
	eq(throng.get_unit_animation(node.get_unit()), &"jump_up")
	node.get_child(0).play(&"jump")
	eq(heading(node, Vector2(1, 9)), "jump_down")
	eq(heading(node, Vector2(1, -9)), "jump_up")


func test_words_that_only_contain_a_direction_are_none():
	var node = walker(["walk", "walkup", "walk_sides", "walks", "walk_news"])
	eq(around(node, 4), ["walk", "walk", "walk*", "walk*"])


func test_flipping():
	var node = walker(["idle", "move", "attack", "death"], {"unflipped_animations": [&"attack"]})
	eq(heading(node, Vector2(-0.009, 5)), "move")
	eq(heading(node, Vector2(-0.011, 5)), "move*")
	eq(heading(node, Vector2.ZERO), "idle*")
	node.attacking = true
	heading(node, Vector2.ZERO)
	eq(heading(node, Vector2.RIGHT), "attack*", "an unflipped clip keeps the flip")
	node.attacking = false
	eq(heading(node, Vector2.RIGHT), "move")
	node.health = 0.0
	eq(heading(node, Vector2.LEFT), "death", "the dead do not turn")
	eq(heading(walker(["move"], {"can_flip": false}), Vector2.LEFT), "move")
	var looks_left = walker(["move"], {"faces_left": true})
	eq(
		[Vector2.ZERO, Vector2.RIGHT, Vector2.LEFT].map(func(way): return heading(looks_left, way)),
		["move", "move*", "move"]
	)


func test_a_flip_set_by_hand_lasts_until_it_next_points_sideways():
	var node = walker(["idle", "move"])
	node.get_child(0).flip_h = true
	eq(heading(node, Vector2.ZERO), "idle*")
	eq(heading(node, Vector2.UP), "move*")
	eq(heading(node, Vector2.RIGHT), "move")
	throng.set_unit_flip_h(node.get_unit(), true)
	eq(node.get_child(0).flip_h, true)
	throng.advance(0.0)
	eq(node.get_child(0).flip_h, false)
