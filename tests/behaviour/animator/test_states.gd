extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

const CLIPS = {"idle": 4, "move": 4, "attack": 4, "death": [4, 10.0, false], "hurt": [2, 10.0, false], "cast": 3}

var throng
var heard


func before_each():
	throng = Kit.throng(self)
	heard = Kit.listen(throng)


func spawn(states = [], clips = CLIPS, properties = {}, layer_properties = {}):
	return throng.spawn(Kit.kind(clips, properties.merged({"states": states}), layer_properties), Vector2.ZERO)


func after(id, seconds):
	throng.advance(seconds)
	return "%s %s %d" % [throng.get_unit_state(id), throng.get_unit_animation(id), throng.get_unit_frame(id)]


func test_death_over_attack_over_move_over_idle():
	var id = spawn()
	eq([after(id, 0.15), heard], ["idle idle 1", []], "a new unit is idle, unreported")
	throng.set_unit_velocity(id, Vector2(0.009, 0))
	eq(after(id, 0.0), "idle idle 1")
	throng.set_unit_velocity(id, Vector2(5, 0))
	eq(after(id, 0.25), "move move 2", "the step that changes a state plays its whole time in the new clip")
	eq(heard, ["exited idle", "entered move"])
	throng.hold(id, &"attack")
	eq(after(id, 0.05), "attack attack 0")
	throng.set_unit_health(id, 0.0)
	eq(after(id, 1.0), "death death 3")
	throng.set_unit_health(id, 1.0)
	eq(after(id, 0.05), "attack attack 0")
	throng.hold(id, &"attack", false)
	eq(after(id, 0.05), "move move 0")


func test_moving_uses_the_state_that_the_last_step_chose():
	var id = spawn()
	throng.set_unit_velocity(id, Vector2(10, 0))
	throng.hold(id, &"attack")
	var places = []
	for step in 4:
		throng.hold(id, &"attack", step < 2)
		throng.advance(1.0)
		places.append(throng.get_unit_position(id).x)
	eq(places, [10.0, 10.0, 10.0, 20.0])


func test_clips_are_found_by_name_in_any_case():
	var id = spawn([], {"Stand": 2, "RUN": 2, "Attack": 2, "Die": 2, "aaa": 2})
	eq(after(id, 0.0), "idle Stand 0")
	throng.set_unit_velocity(id, Vector2.UP)
	eq(after(id, 0.0), "move RUN 0")
	throng.set_unit_health(id, -1.0)
	eq(after(id, 5.0), "death Die 1", "death plays once even if its clip loops")


func test_a_state_with_no_clip_falls_back():
	var cases = [
		[{"a": 2, "default": 2, "idle": 2, "walk": 2}, "walk"],
		[{"a": 2, "default": 2, "idle": 2}, "idle"],
		[{"a": 2, "default": 2}, "default"],
		[{"b": 2, "a": 2, "default": 0}, "a"],
	]
	expect_warning("so both play 'a'. The clips are 'a', 'b'")
	for case in cases:
		var id = spawn([], case[0])
		throng.hold(id, &"attack")
		eq(after(id, 0.0), "attack %s 0" % case[1])
	eq(after(spawn([], {"idle": 2, "doze": 2}, {"idle_animation": &"doze"}), 0.0), "idle doze 0")


func test_a_death_with_no_clip_keeps_its_frame_and_finishes_at_once():
	var id = spawn([], {"idle": 4})
	throng.advance(0.25)
	throng.set_unit_health(id, 0.0)
	eq(after(id, 0.5), "death idle 2")
	eq(after(id, 0.5), "death idle 2")
	eq(heard, ["exited idle", "entered death", "finished death"])


func test_what_is_set_by_hand_lasts_until_the_state_changes():
	var id = spawn()
	throng.play(id, &"cast")
	throng.set_unit_frame(id, 2)
	eq(after(id, 0.05), "idle cast 2")
	throng.set_unit_velocity(id, Vector2.RIGHT)
	eq(after(id, 0.05), "move move 0")
	eq(after(spawn([], CLIPS, {}, {"autoplay": "cast"}), 0.15), "idle cast 1")
	eq(after(spawn([], CLIPS, {}, {"animation": &"cast", "frame": 2}), 0.0), "idle idle 0", "what the editor left")


func test_a_hurt_reaction():
	var id = spawn([Kit.state(&"hurt", {"can_move": false})])
	throng.trigger(id, &"hurt")
	eq(after(id, 0.15), "hurt hurt 1")
	throng.trigger(id, &"hurt")
	eq(after(id, 0.01), "hurt hurt 1", "dropped in its own pass")
	eq(after(id, 0.1), "hurt hurt 1")
	eq(after(id, 0.01), "idle idle 0")
	eq(heard, ["exited idle", "entered hurt", "finished hurt", "exited hurt", "entered idle"])


func test_a_trigger_just_after_its_pass_gets_another():
	for state in [&"hurt", &"attack"]:
		var id = spawn([Kit.state(&"hurt")])
		throng.trigger(id, state)
		throng.advance(0.45)
		throng.trigger(id, state)
		eq(after(id, 0.15), "%s %s 1" % [state, state])


func test_an_outranked_trigger_is_dropped():
	var id = spawn([Kit.state(&"cast")])
	throng.hold(id, &"cast")
	throng.trigger(id, &"attack")
	eq(after(id, 0.01), "cast cast 0")
	throng.hold(id, &"cast", false)
	eq(after(id, 0.01), "idle idle 0")
	throng.trigger(id, &"attack")
	throng.advance(0.01)
	throng.hold(id, &"cast", true, 0.01)
	throng.advance(0.02)
	eq(after(id, 0.01), "idle idle 0", "an interrupted pass is not taken up again")


func test_a_triggered_loop_makes_one_pass():
	var id = spawn([], CLIPS, {}, {"frame_events": [Kit.event(&"attack", 0, &"swing")]})
	throng.trigger(id, &"attack")
	for step in 40:
		throng.advance(0.03)
	eq(
		heard.slice(0, 6),
		["exited idle", "entered attack", "event swing", "looped attack", "exited attack", "entered idle"]
	)
	eq(heard.count("event swing"), 1)


func test_a_timed_freeze():
	var id = spawn([Kit.state(&"frozen", {"can_move": false, "playback": AnimatorState.PLAYBACK_FREEZE})])
	throng.set_unit_velocity(id, Vector2.RIGHT)
	throng.advance(0.25)
	throng.hold(id, &"frozen", true, 1.0)
	throng.set_unit_velocity(id, Vector2.LEFT)
	for step in 4:
		eq(after(id, 0.25), "frozen move 2")
		eq(throng.get_unit_flip_h(id), false)
	eq(after(id, 0.05), "move move 0")
	eq(throng.get_unit_flip_h(id), true)


func test_a_triggered_state_that_time_cannot_end_lasts_one_step():
	var id = spawn([Kit.state(&"frozen", {"playback": AnimatorState.PLAYBACK_FREEZE})])
	throng.trigger(id, &"frozen")
	eq(after(id, 0.01), "frozen idle 0")
	eq(after(id, 0.01), "idle idle 0")


func test_a_spawn_in():
	var rise = Kit.state(&"rise", {"animation": &"cast", "can_move": false, "playback": AnimatorState.PLAYBACK_ONCE})
	var id = spawn([rise])
	throng.trigger(id, &"rise")
	eq(after(id, 0.0), "rise cast 0")
	throng.set_unit_velocity(id, Vector2.RIGHT)
	eq(after(id, 0.35), "rise cast 2")
	eq(throng.get_unit_position(id), Vector2.ZERO)
	eq(after(id, 0.01), "move move 0")


func test_an_attack_that_cannot_be_cut_short():
	var id = spawn([Kit.state(&"attack", {"priority": 20, "play_to_end": true})])
	throng.hold(id, &"attack")
	eq(after(id, 0.55), "attack attack 1")
	throng.hold(id, &"attack", false)
	eq(after(id, 0.2), "attack attack 3", "the second pass ends too")
	eq(after(id, 0.1), "attack attack 3")
	eq(after(id, 0.01), "idle idle 0")
	throng.hold(id, &"attack")
	throng.advance(0.01)
	throng.set_unit_health(id, 0.0)
	eq(after(id, 0.01), "death death 0", "a higher state does not wait")


func test_of_equal_priorities_the_first_listed_wins():
	var id = spawn([Kit.state(&"cast"), Kit.state(&"hurt")])
	throng.hold(id, &"hurt")
	throng.hold(id, &"cast")
	eq(after(id, 0.0), "cast cast 0")


func test_a_picture_with_no_controller_has_no_states():
	var id = throng.spawn(Kit.pack(Kit.picture(CLIPS, {"autoplay": "cast"})), Vector2.ZERO)
	throng.set_unit_velocity(id, Vector2.LEFT)
	eq(after(id, 0.25), " cast 2")
	eq([throng.get_unit_flip_h(id), throng.get_unit_position(id)], [false, Vector2(-0.25, 0)])
	expect_error("States need an AnimatorController")
	throng.hold(id, &"attack")


func test_states_edited_in_place_take_effect_on_a_node():
	var node = Kit.unit(CLIPS)
	throng.add_child(node)
	var cast = Kit.state(&"cast")
	node.states.append(cast)
	var typed: Array[AnimatorState] = node.states
	eq(typed.size(), 1)
	node.hold(&"cast")
	node.attacking = true
	throng.advance(0.0)
	eq([node.get_state(), node.can_move()], [&"cast", true])
	cast.priority = 5
	throng.advance(0.0)
	eq([node.get_state(), node.can_move()], [&"attack", false])
	typed.append(Kit.state(&"hurt"))
	node.trigger(&"hurt")
	throng.advance(0.0)
	eq(node.get_state(), &"hurt")


func test_wrong_states_are_refused():
	var node = Kit.unit(CLIPS, {"states": [Kit.state(&"cast")]})
	add_child(node)
	expect_error("Give only AnimatorState values")
	node.set(&"states", [AnimatorEvent.new()])
	eq(node.states.size(), 1)
	expect_error("no state with name 'swim'. Use one of: attack, cast, death, idle, move")
	node.hold(&"swim")
	expect_error("a controller has 64 at most")
	eq(spawn(range(61).map(func(index): return Kit.state("s%d" % index))), 0)
