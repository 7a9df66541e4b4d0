extends ThrongTest
## Godot 4.7 has ping-pong clips. A SpriteFrames with the method that tells of them stands in for its resource.

const Kit = preload("../kit.gd")
const STAND_IN = """extends SpriteFrames
var ping_pong := true
func get_animation_loop_mode(_clip: StringName) -> int:
	return 2 if ping_pong else 0
"""

var throng


func before_each():
	throng = Kit.throng(self)


func art(count):
	var frames = Kit.art({"idle": [count, 10.0, false]})
	if frames.has_method("set_animation_loop_mode"):
		frames.set_animation_loop_mode(&"idle", 2)
	else:
		var script = GDScript.new()
		script.source_code = STAND_IN
		script.reload()
		frames.set_script(script)
	return frames


func frames_shown(id, steps):
	var shown = []
	for step in steps:
		throng.advance(0.1 if step > 0 else 0.05)
		shown.append(throng.get_unit_frame(id))
	return shown


func test_it_turns_round_at_each_end_and_never_finishes():
	var id = throng.spawn(art(4), Vector2.ZERO)
	var heard = Kit.listen(throng)
	eq(frames_shown(id, 14), [0, 1, 2, 3, 2, 1, 0, 1, 2, 3, 2, 1, 0, 1])
	eq(heard.count("looped idle"), 4)
	eq(heard.count("finished idle"), 0)


func test_clips_of_one_and_two_frames():
	eq(frames_shown(throng.spawn(art(1), Vector2.ZERO), 4), [0, 0, 0, 0])
	eq(frames_shown(throng.spawn(art(2), Vector2.ZERO), 6), [0, 1, 0, 1, 0, 1])


func test_a_long_step_ends_where_short_ones_do():
	var frames = art([1.0, 3.0, 0.5, 2.0])
	for steps in [7, 13, 29, 200]:
		var other = Kit.throng(self)
		var ids = [throng.spawn(frames, Vector2.ZERO), other.spawn(frames, Vector2.ZERO)]
		for step in steps:
			throng.advance(0.0625)
		other.advance(0.0625 * steps)
		for step in 20:
			eq(other.get_unit_frame(ids[1]), throng.get_unit_frame(ids[0]), "after %d steps" % (steps + step))
			throng.advance(0.0625)
			other.advance(0.0625)


func test_a_node_reports_the_way_back_as_a_negative_speed():
	var node = Kit.picture(art(3))
	throng.add_child(node)
	node.play(&"idle")
	throng.advance(0.35)
	eq([node.frame, node.get_playing_speed(), node.is_playing()], [1, -1.0, true])


func test_a_snapshot_keeps_the_way_back():
	var id = throng.spawn(art(4), Vector2.ZERO)
	throng.advance(0.4)
	var saved = throng.save_state()
	eq(frames_shown(id, 4), [2, 1, 0, 1])
	throng.load_state(saved)
	eq(frames_shown(id, 4), [2, 1, 0, 1])
