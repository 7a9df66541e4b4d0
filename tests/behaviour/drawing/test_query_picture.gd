extends ThrongTest
## Which unit is under a click.

var throng
var art


func before_each():
	throng = Throng2D.new()
	add_child(throng)
	# A frame of 40 by 40, of which only the 10 by 20 at its top left is an image.
	var frame = AtlasTexture.new()
	frame.atlas = ImageTexture.create_from_image(Image.create_empty(10, 20, false, Image.FORMAT_RGBA8))
	frame.region = Rect2(0, 0, 10, 20)
	frame.margin = Rect2(0, 0, 30, 20)
	art = SpriteFrames.new()
	art.add_frame(&"default", frame)


func test_the_frame_follows_flip_scale_and_rotation_whether_or_not_it_has_been_drawn():
	var id = throng.spawn(art, Vector2(100, 100))
	var hits = func(): return [Vector2(85, 90), Vector2(115, 90), Vector2(120, 70)].map(throng.query_picture)
	eq(hits.call(), [id, 0, 0])
	await frames(2)
	eq(hits.call(), [id, 0, 0])
	throng.set_unit_flip_h(id, true)
	eq(hits.call(), [0, id, 0])
	throng.set_unit_flip_h(id, false)
	throng.set_unit_scale(id, Vector2(2, 2))
	throng.set_unit_rotation(id, PI / 2)
	eq(hits.call(), [0, 0, id])


func test_the_topmost_living_visible_unit_of_the_teams():
	var ids = throng.spawn_many(art, [Vector2(100, 104), Vector2(100, 102), Vector2(100, 100)])
	var point = Vector2(85, 90)
	eq(throng.query_picture(point), ids[2], "the last spawned")
	throng.y_sort_enabled = true
	eq(throng.query_picture(point), ids[0], "the lowest")
	throng.set_unit_team(ids[2], 3)
	eq(throng.query_picture(point, 1 << 3), ids[2])
	throng.set_unit_visible(ids[0], false)
	throng.set_unit_health(ids[1], 0.0)
	eq(throng.query_picture(point), ids[2])


func test_nodes_count_whether_batched_or_not():
	for batched in [true, false]:
		var node = ActiveAnimation.new()
		node.sprite_frames = art
		node.batching_enabled = batched
		node.position = Vector2(100, 100 if batched else 150)
		throng.add_child(node)
		await frames(2)
		eq(throng.get_unit_node(throng.query_picture(node.position + Vector2(-15, -10))), node)
