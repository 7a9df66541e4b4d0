extends ThrongTest
## Many nodes are polled on several threads. Every change must be found in its frame, whichever thread reads it.

const Kit = preload("../kit.gd")

## With their bodies, enough for four threads to read styles, and for two to read transforms.
const COUNT := 5200

var throng
var sprites = []
var random = RandomNumberGenerator.new()


func before_each():
	random.seed = 1
	throng = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE, "max_threads": 4})
	var art = Kit.picture()
	for at in COUNT:
		var body = Kit.with(Node2D.new(), {"position": _place(at)})
		sprites.append(Kit.with(ActiveAnimation.new(), {"sprite_frames": art.sprite_frames, "animation": "idle"}))
		body.add_child(sprites[at])
		throng.add_child(body)
	art.free()
	await frames(2)


func _place(at):
	return Vector2(at % 100, at / 100) * 100.0


## Indexes from all over the crowd, with none twice.
func _some():
	return range(random.randi() % 200, COUNT, 200)


func test_moves_and_colors_reach_the_units():
	for turn in 6:
		var chosen = _some()
		var offset = Vector2(turn + 1, 3)
		var color = Color(0.5, turn / 8.0, 1.0)
		for at in chosen:
			sprites[at].get_parent().position = _place(at) + offset
			sprites[at].modulate = color
		await frames(1)
		for at in chosen:
			eq(throng.query_nearest(_place(at) + offset, 0.5), sprites[at].get_unit())
			eq(throng.get_unit_tint(sprites[at].get_unit()), color)


func test_a_sprite_leaves_its_batch_and_comes_back_in_the_frame_of_each_change():
	var material = CanvasItemMaterial.new()
	for change in [["material", material, null], ["light_mask", 2, 1], ["visibility_layer", 2, 1]]:
		var chosen = _some()
		for value in change.slice(1):
			for at in chosen:
				sprites[at].set(change[0], value)
			await frames(1)
			var batched = chosen.filter(func(at): return sprites[at].is_drawn_in_batch())
			eq(batched, chosen if typeof(value) == typeof(change[2]) and value == change[2] else [], change[0])
	eq(throng.get_stats().unbatched, 0)


func test_tree_order_is_followed_while_bodies_are_freed():
	var heap = Vector2(-500, -500)
	var chosen = _some()
	for at in chosen:
		sprites[at].get_parent().position = heap
	for at in chosen.slice(0, 8):
		throng.move_child(sprites[at].get_parent(), -1)
		sprites[(at + 1) % COUNT].get_parent().free()
		await frames(1)
		eq(throng.query_picture(heap), sprites[at].get_unit())
	eq(throng.get_stats().drawn, COUNT - 8)
