@tool
extends "editing.gd"
## The editor's part of docs/first-steps.md, with clips named as in a downloaded sheet.


func test_dropped_art_shows_its_idle_clip_and_the_controller_lists_what_it_found():
	var art = load(ART).duplicate()
	var names = {"idle": "Orc Idle", "walk_down": "Orc Down Running", "walk_up": "Orc Up Running", "death": "Orc Dying"}
	for clip in names:
		art.rename_animation(clip, names[clip])
	await open(
		write_scene("first.tscn", level([node("Unit", "AnimatorController"), node("Unit/Body", "ActiveAnimation")]))
	)
	var unit = root.get_node("Unit")
	edit(unit.get_child(0), "sprite_frames", art)
	eq(unit.get_child(0).animation, &"Orc Idle")
	await select([unit])
	var summary = find(row_of(unit, "found_clips_summary"), "TextEdit")[0].text
	for line in ["idle: Orc Idle", "move: Orc Running", "    up: Orc Up Running", "death: Orc Dying"]:
		check(line in summary.split("\n"), summary)
	eq(await warning_of(unit), "")

	edit(unit, "clip_prefix", "elf")
	check("no clip begins with 'elf'" in await warning_of(unit))
	await undo()
	await undo()
