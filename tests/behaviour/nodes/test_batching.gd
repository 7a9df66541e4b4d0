extends ThrongTest
## What a node tells of how it is drawn, and when its clock starts.

const Kit = preload("../kit.gd")

var throng


class Caller:
	extends Node2D
	var once: Callable

	func _process(_delta):
		if once.is_valid():
			once.call()
			once = Callable()


func before_each():
	throng = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})


func test_a_node_tells_why_it_is_not_batched():
	var sprite = Kit.picture()
	check("not in the tree" in sprite.get_unbatched_reason())
	add_child(sprite)
	check("no throng" in sprite.get_unbatched_reason())
	sprite.reparent(throng)
	check(not sprite.is_drawn_in_batch(), "no frame has been drawn")
	await frames(1)
	eq([sprite.is_drawn_in_batch(), sprite.get_unbatched_reason(), sprite.unbatched_reason], [true, "", ""])
	throng.remove_child(sprite)
	eq(sprite.is_drawn_in_batch(), false)
	sprite.free()


func test_with_batching_off_it_is_still_a_unit():
	var sprite = Kit.picture(Kit.FOUR, {"autoplay": "idle", "position": Vector2(5, 6)})
	throng.add_child(sprite)
	var id = sprite.get_unit()
	sprite.batching_enabled = false
	throng.speed_scale = 2.0
	await frames(4)
	check("batching_enabled" in sprite.get_unbatched_reason())
	eq([sprite.get_unit(), sprite.frame, throng.get_unit_position(id)], [id, 1, Vector2(5, 6)])
	eq([throng.get_stats().drawn, throng.get_stats().unbatched], [0, 1])
	sprite.batching_enabled = true
	await frames(1)
	eq([throng.get_stats().drawn, throng.get_stats().unbatched], [1, 0])


func test_a_material_is_followed_in_the_frame_that_it_comes_goes_or_is_overridden():
	var sprite = Kit.picture()
	throng.add_child(sprite)
	await frames(2)
	var material = CanvasItemMaterial.new()
	for step in [
		["material", material, false],
		["use_parent_material", true, null],
		["material", null, true],
		["material", material, true],
		["use_parent_material", false, false],
		["material", null, true],
	]:
		sprite.set(step[0], step[1])
		await frames(1)
		if step[2] != null:
			eq(sprite.is_drawn_in_batch(), step[2], str(step))


func test_picking_sees_the_z_of_a_node_that_draws_itself():
	var sprites = [Kit.picture(), Kit.picture()]
	for sprite in sprites:
		sprite.material = CanvasItemMaterial.new()
		throng.add_child(sprite)
	await frames(2)
	eq(throng.query_picture(Vector2.ZERO), sprites[1].get_unit())
	sprites[0].z_index = 1
	await frames(1)
	eq(throng.query_picture(Vector2.ZERO), sprites[0].get_unit())


func test_still_nodes_upload_nothing_while_the_tree_changes_elsewhere():
	throng.y_sort_enabled = true
	throng.add_child(Kit.picture())
	await frames(2)
	var uploads = throng.get_stats().uploads
	for frame in 3:
		add_child(Node2D.new())
		await frames(1)
	eq(throng.get_stats().uploads, uploads)


func test_a_clip_started_in_a_parents_process_keeps_the_engines_time():
	var art = Kit.art({"default": [9, 7.0, true], "other": [9, 7.0, true]})
	var starts = {
		"play": func(sprite): sprite.play(),
		"another clip": func(sprite): sprite.play(&"other"),
		"restart":
		func(sprite):
			sprite.stop()
			sprite.play(),
		"enter": func(sprite): sprite.get_parent().add_child(sprite.duplicate()),
	}
	for how in starts:
		var callers = []
		for way in 3:
			var sprite = AnimatedSprite2D.new() if way == 0 else ActiveAnimation.new()
			callers.append(Caller.new())
			callers[way].add_child(Kit.with(sprite, {"sprite_frames": art, "autoplay": "" if how == "play" else "default"}))
			(throng if way == 2 else self).add_child(callers[way])
		await frames(2)
		for caller in callers:
			caller.once = starts[how].bind(caller.get_child(0))
		await frames(3)
		for way in [1, 2]:
			near(callers[way].get_child(-1).frame_progress, callers[0].get_child(-1).frame_progress, 1e-4, how)
