extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

var throng
var heard


func before_each():
	throng = Kit.throng(self)
	heard = []
	throng.frame_events_reached.connect(func(ids, event): heard.append_array(Array(ids).map(func(_id): return event)))


func spawn(events, clips = {"idle": 4}):
	return throng.spawn(Kit.kind(clips, {}, {"frame_events": events}), Vector2.ZERO)


func test_an_event_on_the_last_frame_fires_once_per_pass_at_any_rate():
	for rate in [5, 60, 1000]:
		var id = spawn([Kit.event(&"idle", 3, &"step")])
		for step in 4 * rate:
			throng.advance(1.0 / rate)
		eq(Kit.drain(heard).size(), 10, "%d steps a second" % rate)
		throng.despawn(id)


func test_the_first_frames_events_fire():
	spawn([Kit.event(&"idle", 0, &"start")])
	throng.advance(0.01)
	eq(heard, [&"start"])
	throng.advance(0.38)
	eq(heard, [&"start"])
	throng.advance(0.02)
	eq(heard, [&"start", &"start"])


func test_a_long_step_reports_each_event_once_and_in_order():
	spawn([Kit.event(&"idle", 3, &"late"), Kit.event(&"idle", 1, &"early"), Kit.event(&"idle", 2, &"early")])
	throng.advance(100.05)
	eq(heard, [&"early", &"late"])


func test_a_long_step_through_a_one_shot():
	spawn([Kit.event(&"idle", 0, &"a"), Kit.event(&"idle", 3, &"b")], {"idle": [4, 10.0, false]})
	throng.advance(9.0)
	throng.advance(9.0)
	eq(heard, [&"a", &"b"])


func test_backwards():
	var id = spawn([Kit.event(&"idle", 1, &"one"), Kit.event(&"idle", 3, &"three")])
	throng.set_unit_frame(id, 2)
	throng.advance(0.05)
	throng.set_unit_speed_scale(id, -1.0)
	throng.advance(0.1)
	eq(heard, [&"one"])
	throng.advance(0.32)
	eq(heard, [&"one", &"three"])


func test_an_event_holds_for_directional_clips_and_turning_does_not_repeat_it():
	var id = spawn([Kit.event(&"walk", 1, &"step")], {"walk_left": 4, "walk_up": 4})
	throng.set_unit_velocity(id, Vector2.LEFT)
	throng.advance(0.12)
	throng.set_unit_velocity(id, Vector2.UP)
	throng.advance(0.02)
	eq(heard, [&"step"])
	throng.advance(0.4)
	eq(heard, [&"step", &"step"])


func test_the_art_can_carry_events():
	var art = Kit.art({"idle": 4})
	art.set_meta(&"throng_events", [{"animation": "idle", "frame": 2, "event": "thud"}])
	throng.spawn(art, Vector2.ZERO)
	throng.advance(0.25)
	eq(heard, [&"thud"])
	art.set_meta(&"throng_events", [{"animation": &"idle", "frame": 3.0, "event": &"clang"}])
	throng.advance(0.4)
	eq(heard, [&"thud", &"clang"])


func test_two_layers_report_a_unit_once():
	var node = Kit.unit({"idle": 4}, {}, {"frame_events": [Kit.event(&"idle", 1, &"hit")]})
	node.add_child(node.get_child(0).duplicate())
	throng.spawn_many(Kit.pack(node), Kit.spots(3))
	throng.advance(0.15)
	eq(heard.size(), 3)


func test_a_node_emits_its_own_alone_or_batched():
	for parent in [self, throng]:
		var node = Kit.picture({"wave": [3, 30.0, false]})
		parent.add_child(node)
		node.frame_events.append(Kit.event(&"wave", 0, &"first"))
		node.frame_events.append(Kit.event(&"wave", 2, &"last"))
		var own = []
		node.frame_event.connect(func(event): own.append(event))
		for round in 2:
			node.play(&"wave")
			throng.advance(1.0)
			await frames(10)
		eq(own, [&"first", &"last", &"first", &"last"])
