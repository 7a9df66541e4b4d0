extends ThrongTest
## Only what is on screen cuts a y-sorted crowd into batches.

const Kit = preload("../kit.gd")

var world
var throng
var texture = ImageTexture.create_from_image(Image.create_empty(8, 8, false, Image.FORMAT_RGBA8))


func before_each():
	world = Kit.with(Node2D.new(), {"y_sort_enabled": true})
	add_child(world)
	throng = add_throng()


func after_each():
	get_viewport().canvas_transform = Transform2D()


func add_throng(offset = 0.0):
	var added = Kit.throng(world, {"y_sort_enabled": true, "cull_offscreen": true})
	added.spawn_many(Kit.art(), range(170).map(func(y): return Vector2(100, y + offset)))
	return added


func add_prop(place, parent = world):
	var prop = Kit.with(Sprite2D.new(), {"texture": texture, "position": place})
	parent.add_child(prop)
	return prop


func batches():
	await frames(1)
	return throng.get_stats().batches


func test_props_beside_the_screen_cut_nothing_until_the_frame_in_which_they_arrive():
	var props = range(3000).map(func(at): return add_prop(Vector2(5000 + at, at % 100 + 0.5)))
	await frames(2)
	eq(await batches(), 1)
	props[50].position.x = 20
	eq(await batches(), 2, "moved")
	props[60].scale.x = 2000
	eq(await batches(), 3, "stretched")
	props[50].hide()
	props[60].free()
	eq(await batches(), 1, "hidden and freed")
	throng.position.x = 5000
	get_viewport().canvas_transform = Transform2D(0, Vector2(-5000, 0))
	eq(await batches(), 101, "the camera has jumped")


func test_a_prop_far_below_cuts_in_the_frame_in_which_it_or_its_parent_arrives():
	var body = Kit.with(StaticBody2D.new(), {"position": Vector2(0, 9000)})
	world.add_child(body)
	var prop = add_prop(Vector2(50, 0), body)
	await frames(2)
	eq(await batches(), 1)
	body.position.y = 50.5
	eq(await batches(), 2)
	body.position.y = 9000
	prop.position.y = 50.5 - 9000
	eq(await batches(), 1, "it sorts by its parent")
	body.y_sort_enabled = true
	eq(await batches(), 2, "it sorts by itself")
	world.remove_child(body)
	eq(await batches(), 1, "out of the tree")
	throng.add_child(body)
	eq(await batches(), 2, "under another parent")


func test_props_that_come_and_go_leave_the_right_cuts():
	var props = []
	for turn in 60:
		var holder = Node2D.new()
		holder.position.y = turn + 0.5
		world.add_child(holder)
		props.append(add_prop(Vector2(50, 0), holder))
		if props.size() > 5:
			var oldest = props.pop_front()
			(oldest if turn % 2 else oldest.get_parent()).free()
		await frames(1)
		eq(await batches(), props.size() + 1)
