extends ThrongTest
## Clips as artists name them, on baked units and on nodes. rust/core/tests/clip_names.rs has the many spellings.

const Kit = preload("res://behaviour/kit.gd")
const TWO_CHARACTERS = {"elf/idle": 2, "elf/run": 2, "orc/idle": 2, "orc/run": 2, "orc/Attack_1": 4, "orc/Attack_2": 4}

var throng


func before_each():
	throng = Kit.throng(self)


func test_a_baked_unit_plays_each_states_clip():
	var id = throng.spawn(Kit.art({"_IDLE": 2, "Run ": 2, "Shoot": 2, "Dying": 2, "Hurt": 2}), Vector2.ZERO)
	var played = [throng.get_unit_animation(id)]
	for change in [throng.set_unit_velocity.bind(id, Vector2.ONE), throng.hold.bind(id, &"attack")]:
		change.call()
		throng.advance(0.0)
		played.append(throng.get_unit_animation(id))
	throng.set_unit_health(id, 0.0)
	throng.advance(0.0)
	eq(played + [throng.get_unit_animation(id)], [&"_IDLE", &"Run ", &"Shoot", &"Dying"])


func test_a_prefix_picks_a_character_for_states_events_and_play():
	var events = {"frame_events": [Kit.event(&"attack", 1, &"hit")]}
	var id = throng.spawn(Kit.kind(TWO_CHARACTERS, {"clip_prefix": "orc/"}, events), Vector2.ZERO)
	var heard = Kit.listen(throng)
	eq(throng.get_unit_animation(id), &"orc/idle")
	throng.play(id, &"run")
	eq(throng.get_unit_animation(id), &"orc/run")
	throng.hold(id, &"attack")
	throng.advance(0.15)
	eq([throng.get_unit_animation(id), heard.back()], [&"orc/Attack_1", "event hit"])
	await frames(2)
	eq(throng.get_stats().drawn, 1)


func test_a_unit_with_a_prefix_follows_edits_of_its_art_and_a_snapshot():
	var art = Kit.art(TWO_CHARACTERS)
	var id = throng.spawn(Kit.kind(art, {"clip_prefix": "orc/"}), Vector2.ZERO)
	var bytes = throng.save_state()
	art.add_animation(&"orc/dead")
	art.add_frame(&"orc/dead", art.get_frame_texture(&"orc/run", 0))
	await frames(2)
	throng.advance(0.0)
	eq([throng.load_state(bytes), throng.get_unit_animation(id)], [OK, &"orc/idle"])
	throng.set_unit_health(id, 0.0)
	throng.advance(0.0)
	eq(throng.get_unit_animation(id), &"orc/dead")


func test_numbered_directions_turn_a_node():
	var clips = {"walk_0": 2, "walk_1": 2, "walk_2": 2, "walk_3": 2}
	var unit = Kit.unit(clips, {"numbered_directions": PackedStringArray(["s", "w", "n", "e"])})
	throng.add_child(unit)
	var shown = []
	for way in [Vector2.DOWN, Vector2.LEFT, Vector2.UP, Vector2.RIGHT]:
		unit.velocity = way
		throng.advance(0.0)
		shown.append(unit.get_child(0).animation)
	eq([shown, unit.get_child(0).flip_h], [clips.keys(), false])
	eq(unit.get_state_animation(&"move"), &"walk")
	check("    left: walk_1\n" in unit.found_clips_summary, unit.found_clips_summary)


func test_a_controller_tells_each_states_clip_in_or_out_of_the_tree():
	var unit = Kit.unit(TWO_CHARACTERS, {"clip_prefix": "orc/"})
	var states = [&"idle", &"move", &"attack", &"death"]
	eq(states.map(unit.get_state_animation), [&"orc/idle", &"orc/run", &"orc/Attack_1", &""])
	throng.add_child(unit)
	unit.clip_prefix = "elf/"
	eq(states.map(unit.get_state_animation), [&"elf/idle", &"elf/run", &"elf/run", &""])
	throng.advance(0.0)
	eq(unit.get_child(0).animation, &"elf/idle")
	expect_error("AnimatorController.get_state_animation: there is no state with name 'swim'")
	eq(unit.get_state_animation(&"swim"), &"")


func test_a_guess_among_several_gives_one_warning_for_any_number_of_units():
	var art = Kit.art(TWO_CHARACTERS)
	expect_warning("idle plays 'elf/idle' of 'elf/idle', 'orc/idle'")
	throng.spawn_many(art, Kit.spots(3))
	throng.spawn(art, Vector2.ZERO)
	var unnamed = Kit.art({"laufen": 2, "stehen": 2})
	expect_warning("The clips are 'laufen', 'stehen'. Set idle_animation and move_animation")
	for parent in [throng, throng, self]:
		parent.add_child(Kit.unit(unnamed))
	eq(throng.get_unit_count(), 6)
