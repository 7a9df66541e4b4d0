extends ThrongTest
## Plays the game that the manual builds.


func test_the_manuals_game_is_short_and_plays():
	var page = FileAccess.get_file_as_string(repo_path("docs/survivors-like.md"))
	var script = GDScript.new()
	script.source_code = page.get_slice("```gdscript\n", 1).get_slice("```", 0)
	check(script.source_code.count("\n") < 60)
	check("res://" not in script.source_code, "it needs no file")
	eq(script.reload(), OK)
	seed(1)
	var game = script.new()
	add_child(game)
	var hits_on_hero = {}
	var note = func(_sources, targets, amounts):
		for index in targets.size():
			if targets[index] == game.hero.get_unit():
				hits_on_hero[amounts[index]] = true
	game.throng.units_hit.connect(note)
	await frames(20 * 60)
	check(game.kills > 15, "%d kills" % game.kills)
	game.hero.health = 10.0
	game.throng.spawn(game.gem, game.hero.position)
	game.throng.chase_many([game.throng.spawn(game.enemy, game.hero.position)], game.hero)
	await frames(3)
	check(hits_on_hero.has_all([1.0, -1.0]), "she is bitten and healed: %s" % hits_on_hero)
