extends ThrongTest
## Whatever any viewport shows is drawn, in its right place at that moment.

const Art := preload("art.gd")
const Twins := preload("twins.gd")

var twins


func before_each():
	twins = Twins.new(self)


func after_each():
	Engine.physics_ticks_per_second = 60


func add_field(centre = Vector2.ZERO):
	var art = Art.patterned()
	for at in 400:
		twins.add(art, centre + Vector2(at % 20 - 10, at / 20 - 10) * 30.0)


func drawn():
	return twins.crowds[1].get_stats().drawn


func test_a_crowd_and_camera_far_from_the_origin():
	var far = Vector2(100000, -100000)
	add_field(far)
	twins.set_all(twins.add_each(Camera2D.new), {"position": far})
	await twins.agree("unsorted")
	twins.sort_by_y()
	twins.add_each(func(): return Art.sprite(Color.RED, far + Vector2(4, 6)))
	await twins.agree("sorted")


func test_a_camera_that_zooms_turns_and_jumps():
	add_field()
	var cameras = twins.add_each(Camera2D.new)
	for pose in [
		[Vector2.ZERO, 1.0, 0.0],
		[Vector2(200, 90), 2.0, 0.0],
		[Vector2(-150, 30), 0.5, PI / 2],
		[Vector2(20, -200), 1.0, 0.7]
	]:
		twins.set_all(
			cameras,
			{
				"ignore_rotation": false,
				"zoom": Vector2.ONE * pose[1],
				"rotation": pose[2],
				"position": pose[0] + Vector2(0.3, 0.3)
			}
		)
		await twins.agree(str(pose), 0, 0.002)
		check(drawn() < 100, "most are culled")
	twins.crowds[1].cull_offscreen = false
	await twins.agree("not culled", 0, 0.002)
	eq(drawn(), 400)


func test_large_frames_at_the_edge():
	twins.add(Art.patterned(Vector2i(300, 40)), Vector2(-140, 20))
	twins.add(Art.patterned(), Vector2(190, 60), {"scale": Vector2(12, 1)})
	twins.add(Art.patterned(), Vector2(60, 300), {}, {"offset": Vector2(0, -210)})
	twins.add(Art.patterned(Vector2i(200, 10)), Vector2(40, -190), {"rotation": PI / 2}, {"centered": false})
	await twins.agree()
	eq(drawn(), 4)


func test_a_canvas_layer():
	add_field()
	var layers = twins.add_each(CanvasLayer.new, twins.views)
	for way in 3:
		twins.roots[way].reparent(layers[way])
	twins.set_all(twins.views, {"canvas_transform": Transform2D(0, Vector2(-120, 60))})
	twins.set_all(layers, {"offset": Vector2(200, 150), "scale": Vector2(2, 2)})
	await twins.agree("fixed")
	check(drawn() < 40)
	twins.set_all(layers, {"follow_viewport_enabled": true})
	await twins.agree("following")
	twins.set_all(layers, {"follow_viewport_scale": 0.5})
	await twins.agree("following at a distance")


func test_a_stretched_viewport():
	add_field()
	twins.set_all(twins.views, {"size_2d_override": Vector2i(64, 48)})
	await twins.agree("overridden")
	twins.set_all(twins.views, {"size_2d_override_stretch": true})
	await twins.agree("stretched")


func test_split_screens():
	add_field()
	await twins.agree("one screen")
	var alone = drawn()
	for way in 3:
		var second = make_view(Vector2i(128, 96))
		second.world_2d = twins.views[way].world_2d
		second.canvas_transform = Transform2D(0, Vector2(280, 250))
		twins.views[way] = second
	await twins.agree("the second screen")
	check(drawn() > alone and drawn() < 100, "what lies between the screens is culled")


func test_a_repeating_parallax():
	twins.add(Art.patterned(), Vector2(-40, 40))
	var backdrops = twins.add_each(Parallax2D.new, twins.views)
	twins.set_all(backdrops, {"repeat_size": Vector2(60, 0), "repeat_times": 5})
	for way in 3:
		twins.roots[way].reparent(backdrops[way], false)
	await twins.agree()


func test_exactly_those_that_live_are_drawn():
	var throng = twins.crowds[1]
	var art = Art.solid(Color.RED, Vector2i(1, 1))
	for sorted in [false, true]:
		throng.y_sort_enabled = sorted
		for count in [1, 5000, 1, 12000, 0]:
			throng.clear()
			throng.spawn_many(art, range(count).map(func(at): return Vector2(at % 128 + 0.5, at / 128 + 0.5)))
			var red = (await capture(twins.views[1])).get_data().to_int32_array().count(
				Color.RED.to_abgr32() - (1 << 32)
			)
			eq([red, drawn()], [count, count])


## Where each row's one unit starts, and its colour.
func find_units(picture):
	var found = {}
	for y in range(5, 96, 10):
		for x in 128:
			if picture.get_pixel(x, y) != picture.get_pixel(0, 95) and not y in found:
				found[y] = [x, picture.get_pixel(x, y)]
	return found


func interpolated_throng():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	twins.crowds[1].process_callback = Throng2D.PROCESS_PHYSICS
	return twins.crowds[1]


func test_interpolation_blends_places_and_never_frames():
	var throng = interpolated_throng()
	var colors = [Color.RED] + range(8).map(func(_at): return Color.GREEN) + [Color.BLUE]
	var art = Art.frames_of(colors.map(func(color): return Art.texture(Art.filled(Vector2i(4, 4), color))))
	var ids = throng.spawn_many(art, range(8).map(func(at): return Vector2(10 + 6 * at, 5 + 10 * at)))
	throng.set_unit_velocity_many(ids, Vector2(60, 0))
	throng.set_unit_speed_scale_many(ids, 0.0)
	await frames(14)
	var last = find_units(await capture(twins.views[1]))
	for shot in 24:
		throng.set_unit_frame_many(ids, 9 * (shot % 2))
		if shot % 8 == 3:
			throng.despawn(ids[0])
			ids.remove_at(0)
		var found = find_units(await capture(twins.views[1]))
		eq(found.size(), ids.size())
		for y in found:
			eq(found[y], [last[y][0] + 1, colors[9 * (shot % 2)]], "a pixel a frame, in frame %d" % shot)
		last = found


func test_a_unit_just_spawned_or_placed_does_not_slide():
	var throng = interpolated_throng()
	var art = Art.solid(Color.RED, Vector2i(4, 4))
	var placed = throng.spawn(art, Vector2(10, 5))
	for turn in 8:
		await frames(4)
		throng.set_unit_position(placed, Vector2(20 + 10 * turn, 5))
		var spawned = throng.spawn(art, Vector2(100 - 10 * turn, 15))
		for shot in 3:
			eq(
				find_units(await capture(twins.views[1])),
				{5: [18 + 10 * turn, Color.RED], 15: [98 - 10 * turn, Color.RED]}
			)
		throng.despawn(spawned)


func test_an_interpolated_player_sorts_where_it_is_drawn():
	interpolated_throng()
	twins.sort_by_y()
	for at in 30:
		twins.add(Art.patterned(Vector2i(12, 16), 0.1 * at), Vector2(50 + at % 3 * 9, 3.25 * at + 0.1))
	var players = twins.add_each(func(): return Art.sprite(Color.WHITE, Vector2(60, 0.2), Vector2i(30, 20)))
	var walk = func(): players.map(func(player): player.position.y += 18.0)
	get_tree().physics_frame.connect(walk)
	await frames(7)
	for shot in 16:
		await twins.agree("frame %d" % shot)
	get_tree().physics_frame.disconnect(walk)
