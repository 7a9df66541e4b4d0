extends ThrongTest

var throng
var art


func before_each():
	art = SpriteFrames.new()
	art.add_frame("default", ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGBA8)))
	throng = Throng2D.new()
	add_child(throng)


func make(values = {}):
	var spawner = ThrongSpawner2D.new()
	spawner.name = "Spawner"
	spawner.kind = art
	for key in values:
		spawner.set(key, values[key])
	return spawner


func bounds(ids):
	var places = throng.get_unit_position_many(ids)
	var rect = Rect2(places[0], Vector2.ZERO)
	for place in places:
		rect = rect.expand(place)
	return rect


func test_it_spawns_once_when_ready_and_its_units_outlive_it():
	var spawner = make()
	var reported = []
	spawner.spawned.connect(reported.append)
	throng.add_child(spawner)
	eq(throng.get_unit_count(), 100)
	eq(reported, [throng.get_units()])
	eq(throng.get_unit_kind(reported[0][0]), art)
	throng.remove_child(spawner)
	throng.add_child(spawner)
	await frames(2)
	spawner.free()
	eq(throng.get_unit_count(), 100)


func test_a_seed_gives_the_same_places_whatever_the_count():
	var spawner = make({"spawn_on_ready": false, "seed": -7})
	throng.add_child(spawner)
	await frames(2)
	eq(throng.get_unit_count(), 0)
	var first = throng.get_unit_position_many(spawner.spawn())
	spawner.count = 150
	eq(throng.get_unit_position_many(spawner.spawn()).slice(0, 100), first)
	spawner.seed = 8
	check(throng.get_unit_position_many(spawner.spawn()).slice(0, 100) != first)


func test_units_fill_the_rectangle_evenly():
	throng.add_child(make({"count": 8000, "size": Vector2(200, 100), "position": Vector2(100, 50)}))
	near(bounds(throng.get_units()), Rect2(0, 0, 200, 100), 0.5)
	var cells = [0, 0, 0, 0, 0, 0, 0, 0]
	for place in throng.get_unit_position_many(throng.get_units()):
		cells[mini(int(place.x / 50), 3) * 2 + mini(int(place.y / 50), 1)] += 1
	near(cells, [1000, 1000, 1000, 1000, 1000, 1000, 1000, 1000], 120)


func test_transforms_place_the_area_and_leave_the_units_upright():
	throng.position = Vector2(1000, 0)
	throng.scale = Vector2(2, 2)
	var spawner = make({"throng": throng, "count": 4000, "size": Vector2(100, 20), "position": Vector2(1200, 40)})
	spawner.rotation = PI / 2
	spawner.scale = Vector2(4, 1)
	add_child(spawner)
	near(bounds(throng.get_units()), Rect2(95, -80, 10, 200), 0.5)
	eq(throng.get_unit_rotation(throng.get_units()[0]), 0.0)
	eq(throng.get_unit_scale(throng.get_units()[0]), Vector2.ONE)


func test_a_saved_scene_spawns_into_a_later_sibling_before_its_root_is_ready():
	var level = Node2D.new()
	var later = Throng2D.new()
	later.name = "Later"
	for child in [make({"throng": later, "count": 5}), later]:
		level.add_child(child)
		child.owner = level
	var scene = PackedScene.new()
	scene.pack(level)
	level.free()
	level = scene.instantiate()
	var counts = []
	level.ready.connect(func(): counts.append(level.get_node("Later").get_unit_count()))
	add_child(level)
	eq(counts, [5])


func test_it_waits_for_a_throng_that_is_not_in_the_tree():
	remove_child(throng)
	add_child(make({"throng": throng, "count": 1, "size": Vector2.ZERO}))
	await frames(2)
	throng.position = Vector2(30, 0)
	add_child(throng)
	eq(throng.get_unit_position_many(throng.get_units()), [Vector2(-30, 0)])


func test_a_kind_and_throng_given_later_in_the_frame_are_in_time():
	var spawner = make({"kind": null})
	add_child(spawner)
	spawner.kind = art
	spawner.throng = throng
	await frames(2)
	eq(throng.get_unit_count(), 100)


func test_it_spawns_outside_the_tree_when_asked():
	var spawner = make({"spawn_on_ready": false, "count": 1, "size": Vector2.ZERO, "position": Vector2(5, 6)})
	throng.position = Vector2(50, 50)
	remove_child(throng)
	throng.add_child(spawner)
	eq(throng.get_unit_position_many(spawner.spawn()), [Vector2(5, 6)])
	add_child(throng)


func test_what_is_missing_is_named_once():
	expect_error("'Spawner' has no kind. Set Kind")
	expect_error("'Spawner' has no throng. Put it below a Throng2D", 2)
	throng.add_child(make({"kind": null}))
	var gone = Throng2D.new()
	var lost = make({"throng": gone})
	gone.free()
	add_child(lost)
	await frames(3)
	eq(lost.throng, null)
	eq(lost.spawn(), [])
	eq(throng.get_unit_count(), 0)


func test_wrong_values_are_refused():
	var spawner = make({"spawn_on_ready": false})
	throng.add_child(spawner)
	expect_error("set_count: count is", 2)
	spawner.count = -1
	spawner.count = 1 << 40
	expect_error("set_size: size.", 2)
	spawner.size = Vector2(NAN, 1)
	spawner.size = Vector2(1, -1)
	eq([spawner.count, spawner.size], [100, Vector2(400, 300)])
	expect_error("no place in its throng")
	throng.transform = Transform2D(Vector2.ZERO, Vector2.ZERO, Vector2.ZERO)
	eq(spawner.spawn(), [])
	throng.transform = Transform2D.IDENTITY
	expect_error("neither a PackedScene nor a SpriteFrames")
	spawner.kind = Gradient.new()
	eq(spawner.spawn(), [])
	spawner.kind = art
	spawner.count = 0
	eq(spawner.spawn(), [])


func test_a_handler_may_change_the_spawner_and_spawn_again():
	var spawner = make({"count": 3})
	var again = func(_ids):
		spawner.count = 4
		spawner.spawn()
		spawner.queue_free()
	spawner.spawned.connect(again, CONNECT_ONE_SHOT)
	throng.add_child(spawner)
	eq(throng.get_unit_count(), 7)
