extends ThrongTest
## Units pass behind and before each other, and everything else, as AnimatedSprite2D nodes do.

const Art := preload("art.gd")
const Twins := preload("twins.gd")

var twins
var kinds


func before_each():
	twins = Twins.new(self)
	kinds = range(3).map(func(at): return Art.patterned(Vector2i(12 + 2 * at, 20 - 2 * at), 0.3 * at, 2))


func scatter(count, rng_seed, into = twins.crowds):
	var rng = RandomNumberGenerator.new()
	rng.seed = rng_seed
	for at in count:
		var place = Vector2(rng.randi_range(0, 128), rng.randi_range(0, 96))
		twins.add(kinds[rng.randi() % 3], place, {"frame": at % 2}, {}, into)


func tile_layer(shape = TileSet.TILE_SHAPE_SQUARE, rng_seed = 1):
	var source = TileSetAtlasSource.new()
	source.texture = Art.texture(Art.pattern(Vector2i(48, 24), 0.55))
	source.texture_region_size = Vector2i(16, 24)
	var layer = TileMapLayer.new()
	layer.tile_set = TileSet.new()
	layer.tile_set.tile_shape = shape
	layer.tile_set.tile_size = Vector2i(16, 16)
	layer.tile_set.add_source(source, 0)
	for at in 3:
		source.create_tile(Vector2i(at, 0))
		source.get_tile_data(Vector2i(at, 0), 0).y_sort_origin = [0, 5, -3][at]
	var rng = RandomNumberGenerator.new()
	rng.seed = rng_seed
	for at in 18:
		layer.set_cell(Vector2i(rng.randi_range(0, 7), rng.randi_range(0, 8)), 0, Vector2i(at % 3, 0))
	layer.y_sort_enabled = true
	layer.y_sort_origin = 2
	layer.position = Vector2(3, -4)
	return layer


func test_an_unsorted_crowd_is_in_the_order_of_spawning_and_under_its_children():
	scatter(120, 1)
	twins.add_each(func(): return Art.sprite(Color.RED, Vector2(60, 40)), twins.crowds)
	await twins.agree()
	eq(twins.crowds[1].get_stats().batches, 1)


func test_kinds_and_sheets_interleave_by_y_in_one_batch():
	twins.sort_by_y()
	scatter(200, 2)
	save_picture((await twins.agree())[1], "drawing_sorted")
	eq(twins.crowds[1].get_stats().batches, 1)


func test_a_sprite_between_two_units_is_drawn_between_them():
	twins.sort_by_y()
	twins.add(Art.solid(Color.BLUE), Vector2(48, 48))
	twins.add(Art.solid(Color.RED), Vector2(40, 40))
	var players = twins.add_each(func(): return Art.sprite(Color.GREEN, Vector2(44, 44)))
	var picture = (await twins.agree())[1]
	eq(
		[picture.get_pixel(34, 34), picture.get_pixel(38, 38), picture.get_pixel(44, 44)],
		[Color.RED, Color.GREEN, Color.BLUE]
	)
	for y in [39, 40, 41, 47, 48, 49]:
		twins.set_all(players, {"position": Vector2(44, y)})
		await twins.agree("after the throng at %d" % y)
	for player in players:
		player.get_parent().move_child(player, 0)
	for y in [39, 40, 41, 47, 48, 49]:
		twins.set_all(players, {"position": Vector2(44, y)})
		await twins.agree("before the throng at %d" % y)


func test_containers_sorted_and_not():
	twins.sort_by_y()
	scatter(150, 3)
	var groves = twins.add_each(func(): return Node2D.new())
	twins.set_all(groves, {"position": Vector2(10, 30), "scale": Vector2(1, 2)})
	var bodies = twins.add_each(func(): return CharacterBody2D.new(), groves)
	twins.set_all(bodies, {"position": Vector2(80, 12)})
	twins.add_each(func(): return Art.sprite(Color.YELLOW, Vector2(0, -6)), bodies)
	for at in 4:
		twins.add_each(func(): return Art.sprite(Color.GREEN, Vector2(20 * at, 9 * at - 8)), groves)
	await twins.agree("unsorted")
	twins.set_all(groves, {"y_sort_enabled": true})
	await twins.agree("sorted")
	for way in 3:
		bodies[way].reparent(twins.crowds[way])
		bodies[way].position.y += 0.25
	await twins.agree("a child of the throng")
	for grove in groves:
		grove.free()
	await twins.agree("freed")
	twins.set_all(twins.roots, {"y_sort_enabled": false})
	await twins.agree("the throng alone sorts")


func test_nodes_that_draw_by_script_or_by_themselves():
	twins.sort_by_y()
	scatter(150, 4)
	var script = GDScript.new()
	script.source_code = "extends Node2D\nfunc _draw():\n\tdraw_rect(Rect2(-20, -20, 40, 30), Color.RED)"
	script.reload()
	twins.set_all(twins.add_each(script.new), {"position": Vector2(30, 50)})
	twins.set_all(twins.add_each(ColorRect.new), {"position": Vector2(60, 20), "size": Vector2(20, 40)})
	var heroes = twins.add_each(ActiveAnimation.new)
	twins.set_all(heroes, {"position": Vector2(100, 60.25), "sprite_frames": Art.solid(Color.BLUE, Vector2i(30, 30))})
	await twins.agree("alone")
	heroes[2].throng = twins.crowds[2]
	await twins.agree("batched")
	heroes[2].throng = null
	await twins.agree("alone again")


func test_the_rows_of_a_tile_layer():
	twins.sort_by_y()
	scatter(150, 5)
	for shape in [TileSet.TILE_SHAPE_SQUARE, TileSet.TILE_SHAPE_ISOMETRIC, TileSet.TILE_SHAPE_HEXAGON]:
		var layers = twins.add_each(tile_layer.bind(shape))
		save_picture((await twins.agree("shape %d" % shape))[1], "drawing_tiles")
		for layer in layers:
			layer.tile_set.get_source(0).get_tile_data(Vector2i.ZERO, 0).y_sort_origin = 7
			layer.tile_set.tile_offset_axis = TileSet.TILE_OFFSET_AXIS_VERTICAL
		await twins.agree("shape %d, edited" % shape)
		twins.set_all(layers, {"y_sort_enabled": false, "position": Vector2(0, 30)})
		await twins.agree("shape %d, unsorted" % shape)
		layers.map(func(layer): layer.free())


func test_a_large_tile_layer_that_is_dug_and_built_on():
	twins.sort_by_y()
	scatter(150, 9)
	var layers = twins.add_each(tile_layer)
	for layer in layers:
		layer.clear()
		layer.set_cell(Vector2i(-100, -100), 0, Vector2i.ZERO)
		layer.set_cell(Vector2i(100, 1), 0, Vector2i.ZERO)
	for row in 6:
		for layer in layers:
			layer.set_cell(Vector2i(row, row), 0, Vector2i(row % 3, 0))
			layer.erase_cell(Vector2i(row - 2, row - 2))
		await twins.agree("row %d" % row)


func test_a_prop_that_reaches_in_from_beside_the_screen():
	twins.sort_by_y()
	scatter(150, 10)
	var props = twins.add_each(func(): return Art.sprite(Color.RED, Vector2(-900, 50.25), Vector2i(60, 30)))
	for change in [{}, {"offset": Vector2(950, 0)}, {"offset": Vector2.ZERO, "scale": Vector2(33, 1)}]:
		twins.set_all(props, change)
		await twins.agree(str(change))


func test_another_throng():
	var others = twins.add_crowds()
	twins.sort_by_y()
	twins.set_all(others, {"y_sort_enabled": true, "position": Vector2(2, 7), "modulate": Color.YELLOW})
	scatter(100, 6)
	scatter(100, 7, others)
	await twins.agree("both sorted", 1)
	twins.add(kinds[0], Vector2(64, 48), {"scale": Vector2(3, 3)}, {}, others)
	await twins.agree("one changed", 1)
	twins.set_all(others, {"y_sort_enabled": false, "position": Vector2(2, 40)})
	await twins.agree("one unsorted", 1)
	others.map(func(other): other.free())
	await twins.agree("one freed")


func test_throngs_that_differ_by_an_offset_and_a_tint_share_their_batches():
	var all = [twins.crowds] + range(3).map(func(_at): return twins.add_crowds())
	twins.sort_by_y()
	for at in 4:
		var modulate = [Color.RED, Color(1, 0.5, 1), Color.WHITE, Color(1, 1, 1, 0.5)][at]
		twins.set_all(all[at], {"y_sort_enabled": true, "position": Vector2(3 * at, -2 * at), "modulate": modulate})
		scatter(60, 20 + at, all[at])
		twins.add(kinds[0], Vector2(30 * at, 40), {"modulate": Color.CYAN, "scale": Vector2(2, 2)}, {}, all[at])
	var batches = func(): return all.reduce(func(sum, crowds): return sum + crowds[1].get_stats().batches, 0)
	await twins.agree("joined", 2)
	eq(batches.call(), 1)
	eq(all[0][1].get_stats().drawn, all[0][2].get_stats().drawn)
	twins.set_all(all[1], {"position": Vector2(9, 20), "z_index": 1})
	await twins.agree("one moved and raised", 2)
	eq(batches.call(), 2)
	var bars = twins.add_each(func(): return Art.sprite(Color.GREEN, Vector2(64, 38), Vector2i(128, 12)))
	await twins.agree("a sprite after them", 2)
	bars.map(func(bar): bar.get_parent().move_child(bar, 2))
	await twins.agree("a sprite between them", 2)
	bars.map(func(bar): bar.free())
	twins.set_all(all[3], {"scale": Vector2(2, 1)})
	await twins.agree("one scaled", 2)
	all[2].map(func(crowd): crowd.free())
	await twins.agree("the leader freed", 2)
	twins.set_all(all[1], {"modulate": Color.BLUE, "z_index": 0})
	await twins.agree("colors with nothing in common", 2)


func test_a_turned_throng_sorts_by_its_parents_y():
	twins.sort_by_y()
	scatter(150, 8)
	twins.add_each(func(): return Art.sprite(Color.RED, Vector2(60, 50.25), Vector2i(60, 20)))
	for turned in [
		Transform2D(Vector2(0, 1), Vector2(-1, 0), Vector2(110, -10)),
		Transform2D(Vector2(1, 0), Vector2(0, -2), Vector2(0, 150))
	]:
		twins.set_all(twins.crowds, {"transform": turned})
		await twins.agree(str(turned))


func test_units_on_one_y_keep_their_order_while_others_come_and_go():
	var throng = twins.crowds[1]
	throng.y_sort_enabled = true
	throng.process_callback = Throng2D.PROCESS_MANUAL
	var passing = []
	for at in 100:
		throng.spawn(kinds[at % 3], Vector2(10 + at, 12))
		passing.append(throng.spawn(kinds[at % 2], Vector2(at, 70)))
	var strip = Rect2i(0, 0, 128, 30)
	var first = (await capture(twins.views[1])).get_region(strip)
	for turn in 10:
		for at in 60:
			throng.despawn(passing.pop_front())
			passing.append(throng.spawn(kinds[(at + turn) % 3], Vector2(at, 60 + at % 20)))
		throng.advance(0.0)
		same_pixels((await capture(twins.views[1])).get_region(strip), first)


func test_z_holds_across_units_and_against_other_nodes():
	for at in 30:
		var look = {"z_index": at % 3 - 1, "z_as_relative": at % 5 > 0}
		twins.add(kinds[at % 3], Vector2(20 + 3 * at, 30 + at * 7 % 30), {}, look)
	var bars = twins.add_each(func(): return Art.sprite(Color.RED, Vector2(64, 44.25), Vector2i(120, 6)))
	for z in [0, 1, -2]:
		twins.set_all(twins.crowds, {"z_index": z})
		await twins.agree("unsorted at %d" % z)
	twins.sort_by_y()
	twins.set_all(twins.roots, {"z_index": 3})
	for z in [-3, -2, -1]:
		twins.set_all(bars, {"z_index": z})
		await twins.agree("sorted, bar at %d" % z)


func test_layers_are_sorted_as_one_and_mirrored_about_the_feet():
	twins.sort_by_y()
	var layers = [
		{"sprite_frames": Art.solid(Color(0, 0, 0, 0.5), Vector2i(24, 8)), "z_index": -1},
		{"sprite_frames": kinds[0], "offset": Vector2(2, -10)},
		{"sprite_frames": Art.patterned(Vector2i(14, 6), 0.6), "position": Vector2(9, -12), "modulate": Color.CYAN},
	]
	var figure = func(root, layer_class):
		for layer in layers:
			twins.set_all(twins.add_each(layer_class.new, [root]), layer)
		return root
	var kind = Twins.pack(figure.call(AnimatorController.new(), ActiveAnimation))
	for throng in twins.crowds.slice(1):
		throng.process_callback = Throng2D.PROCESS_MANUAL
	for at in 24:
		var place = Vector2(14 + at * 37 % 100, 26 + at * 23 % 60)
		var facing = Vector2(-1 if at % 2 else 1, 0)
		var plain = figure.call(Node2D.new(), AnimatedSprite2D)
		var node = figure.call(AnimatorController.new(), ActiveAnimation)
		twins.set_all([plain], {"position": place, "scale": Vector2(facing.x, 1)})
		twins.set_all([node], {"position": place, "facing": facing})
		twins.crowds[0].add_child(plain)
		twins.crowds[1].set_unit_facing(twins.crowds[1].spawn(kind, place), facing)
		twins.crowds[2].add_child(node)
	for throng in twins.crowds.slice(1):
		throng.advance(0.0)
	save_picture((await twins.agree("sorted", 1))[1], "drawing_layers")
	twins.set_all(twins.crowds, {"y_sort_enabled": false})
	await twins.agree("unsorted", 1)


func test_seeded_random_scenes():
	var sheet = Art.texture(Art.pattern(Vector2i(64, 32), 0.8))
	kinds.append(
		Art.frames_of([Art.part(sheet, Rect2(0, 0, 10, 12), Rect2(3, 1, 6, 4)), Art.part(sheet, Rect2(30, 9, 16, 20))])
	)
	for scene in 12:
		var rng = RandomNumberGenerator.new()
		rng.seed = scene
		var pick = func(choices): return choices[rng.randi() % choices.size()]
		var somewhere = func(): return Vector2(rng.randi_range(-8, 136), rng.randi_range(-8, 104))
		var exact = scene % 3 > 0
		twins = Twins.new(self)
		twins.set_all(twins.roots + twins.crowds, {"y_sort_enabled": scene % 4 > 0})
		twins.set_all(twins.crowds, {"position": somewhere.call().posmod(9.0), "z_index": pick.call([0, 0, 1])})
		for at in 90:
			var own = {"frame": at % 2, "flip_h": rng.randf() < 0.5, "visible": rng.randf() < 0.9}
			own.modulate = pick.call([Color.WHITE, Color(1, 0.5, 0.25), Color(0.5, 1, 1, 0.5)])
			own.scale = (
				pick.call([Vector2.ONE, Vector2.ONE, Vector2(2, 1), Vector2(-1, 2)])
				* (1.0 if exact else rng.randf_range(0.6, 1.4))
			)
			own.rotation = pick.call([0.0, 0.0, PI / 2, PI]) if exact else rng.randf() * TAU
			var look = {
				"offset": pick.call([Vector2.ZERO, Vector2(2, -8)]),
				"z_index": pick.call([0, 0, 0, 1, -1]),
				"flip_v": at % 7 == 0
			}
			twins.add(pick.call(kinds), somewhere.call(), own, look)
		for at in 8:
			var props = twins.add_each(
				Art.sprite.bind(Color.from_hsv(rng.randf(), 1, 1), somewhere.call(), Vector2i(10, 30))
			)
			twins.set_all(props, {"z_index": pick.call([0, 0, 1])})
			if at % 2:
				props.map(func(prop): prop.get_parent().move_child(prop, 0))
		twins.add_each(tile_layer.bind(scene % 2, scene))
		await twins.agree("seed %d" % scene, 2, 0.0 if exact else 0.003)
		twins.views.map(func(view): view.free())
