extends "crowd_case.gd"

## From x = 160 to 176, and from y = 0 to 320.
const WALL = Rect2(160, 0, 16, 320)


func before_each():
	super()
	throng.pathfinding_enabled = true


## Its tile (0, 0) has a collision polygon, and (1, 0) has none.
func add_tile_layer(shape = TileSet.TILE_SHAPE_SQUARE, size = Vector2i(16, 16)):
	var tile_set = TileSet.new()
	tile_set.tile_shape = shape
	tile_set.tile_size = size
	tile_set.add_physics_layer()
	var source = TileSetAtlasSource.new()
	source.texture = ImageTexture.create_from_image(Image.create(32, 16, false, Image.FORMAT_RGBA8))
	tile_set.add_source(source, 0)
	source.create_tile(Vector2i(0, 0))
	source.create_tile(Vector2i(1, 0))
	var wall = source.get_tile_data(Vector2i.ZERO, 0)
	wall.add_collision_polygon(0)
	wall.set_collision_polygon_points(0, 0, [Vector2(-4, -4), Vector2(4, -4), Vector2(0, 4)])
	var layer = TileMapLayer.new()
	layer.tile_set = tile_set
	layer.collision_enabled = false
	add_child(layer)
	throng.obstacle_layers.append(layer)
	return layer


func is_wall(point):
	return throng.raycast_walls(point, point + Vector2(0.01, 0)) == point


func test_orders_go_round_a_wall_only_with_pathfinding():
	throng.set_obstacle_rect(WALL)
	var arrived = arrivals()
	var ids = [spawn(Vector2(100, 100)), spawn(Vector2(100, 200))]
	throng.pathfinding_enabled = false
	throng.move_to_many([ids[0]], Vector2(250, 100))
	throng.chase_many([ids[1]], add_marker(Vector2(250, 200)))
	run(120)
	near(throng.get_unit_position_many(ids), [Vector2(160, 100), Vector2(160, 200)], 0.05)
	throng.pathfinding_enabled = true
	run(240)
	near(throng.get_unit_position_many(ids), [Vector2(250, 100), Vector2(250, 200)])
	eq(arrived, [ids[0]])


func test_two_crowds_swap_halls_through_a_door_with_a_tower_and_a_node_beside_it():
	throng.separation = 1.0
	throng.set_obstacle_rect(Rect2(0, -1600, 16, 1600))
	throng.set_obstacle_rect(Rect2(0, 16, 16, 1600))
	throng.spawn(pack(make_controller({"radius": 8.0, "mass": INF, "blocked_by_obstacles": false})), Vector2(8, -8))
	throng.add_child(make_controller({"radius": 8.0, "position": Vector2(8, 24)}))
	var crowds = {}
	for side in [-1, 1]:
		crowds[side] = Array(scatter(60, Rect2(side * 250 - 100, -100, 200, 200))).map(spawn.bind({"radius": 7.0}))
	throng.chase_many(crowds[-1], add_marker(Vector2(400, 8)))
	throng.chase_many(crowds[1], add_marker(Vector2(-400, 8), "Other"))
	run(60 * 60)
	for side in crowds:
		eq(crowds[side].filter(func(id): return throng.get_unit_position(id).x * side > -200), [])


func test_a_rect_grows_the_grid_and_can_be_opened_again():
	throng.set_obstacles([1], 1, Vector2(10, 10), Vector2(5, 5))
	throng.set_obstacle_rect(Rect2(-95, 205, 20, 10))
	eq([Vector2(9, 9), Vector2(-94, 206), Vector2(-76, 214)].map(is_wall), [true, true, true])
	eq([Vector2(-96, 206), Vector2(-74, 206), Vector2(-90, 216)].map(is_wall), [false, false, false])
	throng.set_obstacle_rect(Rect2(-85, 215, -10, -10), false)
	eq([Vector2(-94, 206), Vector2(-76, 214)].map(is_wall), [false, true])
	throng.set_obstacles([], 0, Vector2.ZERO)
	eq(is_wall(Vector2(-76, 214)), false)


func test_rays_and_routes():
	eq(throng.find_route(Vector2.ZERO, Vector2.ONE), [Vector2.ZERO, Vector2.ONE])
	throng.set_obstacle_rect(WALL)
	near(throng.raycast_walls(Vector2(0, 20), Vector2(320, 60)), Vector2(160, 40))
	eq(throng.raycast_walls(Vector2(0, -20), Vector2(320, -1)), Vector2(320, -1))
	var route = throng.find_route(Vector2(100, 100), Vector2(250, 100), 8.0)
	eq([route[0], route[-1]], [Vector2(100, 100), Vector2(250, 100)])
	check(Array(route).any(func(point): return point.y <= -8.0), str(route))
	eq(throng.find_route(Vector2(100, 100), Vector2(168, 100)), [])


func test_a_goal_out_of_reach_is_reported_once():
	throng.set_obstacle_rect(Rect2(160, 0, 160, 160))
	throng.set_obstacle_rect(Rect2(176, 16, 128, 128), false)
	var arrived = arrivals()
	var unreachable = []
	throng.destinations_unreachable.connect(func(ids): unreachable.append_array(ids))
	var id = spawn(Vector2(0, 72))
	throng.move_to_many([id], Vector2(200, 72))
	run(180)
	eq([unreachable, arrived, throng.get_unit_state(id)], [[id], [], &"idle"])
	near(throng.get_unit_position(id), Vector2(152, 72), 0.1)


func test_tiles_with_a_polygon_are_walls_and_edits_are_followed():
	var layer = add_tile_layer()
	layer.position = Vector2(3, 0)
	for y in range(-20, 20):
		layer.set_cell(Vector2i(5, y), 0, Vector2i.ZERO, TileSetAtlasSource.TRANSFORM_FLIP_H if y % 2 else 0)
		layer.set_cell(Vector2i(3, y), 0, Vector2i(1, 0))
	near(throng.raycast_walls(Vector2(0, 24), Vector2(200, 24)), Vector2(83, 24))
	var id = spawn(Vector2(0, 8))
	throng.move_to_many([id], Vector2(200, 8))
	run(20)
	check(absf(throng.get_unit_position(id).y) > 15.0, "it sets off round the wall")
	layer.erase_cell(Vector2i(5, 0))
	run(160)
	eq(throng.get_unit_position(id), Vector2(200, 8))
	layer.position.x = 13
	layer.set_cell(Vector2i(-100, 90), 0, Vector2i.ZERO)
	run(1)
	eq([is_wall(Vector2(90, 24)), is_wall(Vector2(100, 24)), is_wall(Vector2(-1580, 1448))], [false, true, true])
	layer.tile_set.get_source(0).get_tile_data(Vector2i(1, 0), 0).add_collision_polygon(0)
	layer.tile_set.emit_changed()
	check(is_wall(Vector2(70, 24)), "a tile that gets a polygon")
	layer.free()
	run(1)
	eq(is_wall(Vector2(100, 24)), false)


func test_isometric_tiles_in_every_layout_and_in_the_throngs_space():
	throng.transform = Transform2D(0.3, Vector2(2, 2), 0.0, Vector2(50, -20))
	for layout in 6:
		var layer = add_tile_layer(TileSet.TILE_SHAPE_ISOMETRIC, Vector2i(64, 32))
		layer.tile_set.tile_layout = layout
		layer.tile_set.tile_offset_axis = layout % 2
		for index in 30:
			layer.set_cell(Vector2i(index * 7 % 11 - 5, index * 5 % 13 - 6), 0, Vector2i.ZERO)
		run(1)
		var wrong = 0
		for spot in scatter(400, Rect2(-300, -150, 600, 300)):
			wrong += int(is_wall(throng.to_local(spot)) != (layer.get_cell_source_id(layer.local_to_map(spot)) == 0))
		eq(wrong, 0, "layout %d" % layout)
		layer.free()


func test_layers_and_rects_add_up_and_a_rect_leaves_the_tiles():
	add_tile_layer().set_cell(Vector2i(1, 1), 0, Vector2i.ZERO)
	add_tile_layer(TileSet.TILE_SHAPE_SQUARE, Vector2i(32, 32)).set_cell(Vector2i(2, 0), 0, Vector2i.ZERO)
	throng.obstacle_layers.append(null)
	throng.set_obstacle_rect(Rect2(0, 0, 32, 32))
	var spots = [Vector2(8, 8), Vector2(24, 24), Vector2(90, 30), Vector2(50, 8)]
	eq(spots.map(is_wall), [true, true, true, false])
	throng.set_obstacle_rect(Rect2(0, 0, 32, 32), false)
	eq(spots.map(is_wall), [false, true, true, false])


func test_edits_of_a_very_large_layer_are_followed_in_time():
	var layer = add_tile_layer()
	layer.visible = false
	for cell in 380 * 380:
		layer.set_cell(Vector2i(cell % 380, cell / 380), 0, Vector2i(1, 0))
	run(1)
	layer.set_cell(Vector2i(300, 300), 0, Vector2i.ZERO)
	run(150)
	check(is_wall(Vector2(300.5, 300.5) * 16))


func test_a_layer_that_gives_no_walls_says_why_once():
	var hexagons = add_tile_layer(TileSet.TILE_SHAPE_HEXAGON)
	expect_error("neither square nor isometric")
	run(5)
	hexagons.tile_set = TileSet.new()
	expect_error("has no physics layer")
	run(5)
	eq(is_wall(Vector2.ONE), false)


func test_the_new_orders():
	var arrived = arrivals()
	var ids = throng.spawn_many(kind, [Vector2.ZERO, Vector2(0, 50), Vector2(0, 100), Vector2(0, 150), Vector2(0, 400)])
	throng.follow_path_many([ids[0]], [Vector2.ZERO, Vector2(50, 0), Vector2(50, -50)])
	throng.chase_unit_many([ids[1]], ids[0])
	throng.move_group(ids.slice(2, 4), Vector2(0, 200), 30.0)
	throng.wander_many([ids[4]], 40.0, 0.0)
	run(30)
	near(throng.get_unit_progress(ids[0]), 50.0, 3.0)
	run(150)
	eq(throng.get_unit_progress_many(ids.slice(0, 2)), [100.0, 0.0])
	near(throng.get_unit_position_many(ids.slice(0, 2)), [Vector2(50, -50), Vector2(50, -50)])
	near(throng.get_unit_position(ids[2]).distance_to(throng.get_unit_position(ids[3])), 30.0)
	check(throng.get_unit_position(ids[4]).distance_to(Vector2(0, 400)) <= 40.0)
	eq([arrived.size(), throng.get_unit_state(ids[4])], [3, &"move"])
	throng.impulse_many([ids[0]], Vector2(500, 0))
	run(60)
	near(throng.get_unit_position(ids[0]), Vector2(90, -50), 0.01)


func test_a_leash_and_the_controllers_properties():
	kind = pack(make_controller({"separation_layer": 3, "idle_when_blocked": true}))
	throng.pathfinding_enabled = false
	throng.set_obstacle_rect(WALL)
	var ids = [spawn(Vector2(140, 100)), spawn(Vector2(0, -200))]
	spawn(Vector2(60, -200), {"team": 1, "velocity": Vector2(99, 0)})
	throng.move_to_many([ids[0]], Vector2(300, 100))
	throng.engage_many([ids[1]], 2, 100.0, 50.0)
	run(120)
	eq([throng.get_unit_separation_layer(ids[0]), throng.get_unit_state(ids[0])], [3, &"idle"])
	near(throng.get_unit_position(ids[1]), Vector2(0, -200), 0.5)


func test_wrong_arguments_change_nothing():
	throng.set_obstacle_rect(WALL)
	var id = spawn(Vector2.ZERO)
	expect_error("Throng2D.set_obstacle_rect: the grid of walls is 3000 by 3000 cells")
	throng.set_obstacle_rect(Rect2(0, 0, 48_000, 48_000))
	expect_error("Throng2D.set_obstacle_rect: rect.size is")
	throng.set_obstacle_rect(Rect2(0, 0, NAN, 1))
	var solid = PackedByteArray()
	solid.resize(2100 * 2100)
	expect_error("Throng2D.set_obstacles: the grid of walls is 2100 by 2100 cells")
	throng.set_obstacles(solid, 2100, Vector2.ONE)
	expect_error("Throng2D.follow_path_many: points is empty")
	throng.follow_path_many([id], [])
	expect_error("Throng2D.follow_path_many: points[1] is")
	throng.follow_path_many([id], [Vector2.ONE, Vector2.INF])
	expect_error("Throng2D.move_group: spacing is -1")
	throng.move_group([id], Vector2.ONE, -1.0)
	expect_error("Throng2D.wander_many: radius is inf")
	throng.wander_many([id], INF)
	expect_error("Throng2D.engage_many: leash is -1")
	throng.engage_many([id], 1, INF, -1.0)
	expect_error("Throng2D.find_route: radius is NaN")
	eq(throng.find_route(Vector2.ZERO, Vector2.ONE, NAN), [])
	expect_error("Give a layer from 0 to 31")
	throng.set_unit_separation_layer(id, 32)
	run(5)
	eq([throng.get_unit_position(id), is_wall(WALL.get_center()), is_wall(Vector2(8, 8))], [Vector2.ZERO, true, false])
