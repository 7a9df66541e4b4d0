extends ThrongTest
## With too many clips to poll in one step, edits that SpriteFrames does not announce still take effect.

const Kit = preload("../kit.gd")

var throng
var nodes = []


func before_each():
	throng = Kit.throng(self)
	var shared = Kit.art({"idle": 100, "move": 1, "attack": 1})
	for index in 1000:
		nodes.append(Kit.picture(shared.duplicate(), {"name": str(index)}))
		throng.add_child(nodes[-1])
		nodes[-1].play(&"idle")


func test_an_edit_through_the_node_takes_effect_in_the_next_step():
	for index in [999, 3, 500]:
		var before = nodes[index].frame
		nodes[index].sprite_frames.set_animation_speed(&"idle", 40.0)
		throng.advance(0.1)
		eq(nodes[index].frame - before, 4)
	eq(nodes[4].frame, 3, "the other copies keep their speed")


func test_an_edit_through_a_kept_reference_takes_effect_within_a_round_of_polls():
	var kept = nodes[777].sprite_frames
	await frames(3)
	kept.set_animation_speed(&"idle", 40.0)
	for step in 10:
		throng.advance(0.0)
	throng.advance(0.1)
	eq(nodes[777].frame, 4)
	kept.set_animation_speed(&"idle", 20.0)
	throng.advance(0.1)
	eq(nodes[777].frame, 6, "it is now polled in every step")


func test_nodes_come_and_go_among_many_kinds():
	var art = nodes[0].sprite_frames
	var gone = weakref(nodes[2].sprite_frames)
	for index in range(0, 1000, 2):
		nodes[index].free()
	var late = [Kit.picture(art, {"name": "A"}), Kit.picture(nodes[1].sprite_frames, {"name": "B"})]
	for node in late:
		throng.add_child(node)
		node.play(&"idle")
	throng.advance(0.25)
	await frames(2)
	eq([late[0].frame, late[1].frame, nodes[1].frame, nodes[999].frame], [2, 2, 2, 2])
	eq(throng.get_stats().drawn, 502)
	eq(gone.get_ref(), null)
