extends ThrongTest
## The scenes that games have, below a throng, against the same scenes of AnimatedSprite2D.

const Art = preload("../drawing/art.gd")
const TwinTrees = preload("twin_trees.gd")
const MIDDLE = Vector2(48, 48)
const SORTED = {"y_sort_enabled": true}

var twins
var whitener = Art.material("void fragment() { COLOR.rgb = vec3(1.0); }")


func before_each():
	twins = TwinTrees.new(self)


func level(properties = {}):
	return twins.add(twins.root, "throng", properties)


## `reason` is a part of what each sprite gives, or empty for sprites that are batched.
func agree(sprites, reason = "", title = ""):
	await twins.agree(title)
	for sprite in sprites:
		eq(sprite[1].is_drawn_in_batch(), reason == "", "%s %s" % [title, sprite[1].get_unbatched_reason()])
		check(reason == "" or reason in sprite[1].get_unbatched_reason(), sprite[1].get_unbatched_reason())


func test_a_level_as_the_throng_with_its_ground_first():
	for sorted in [false, true]:
		var top = level({"y_sort_enabled": sorted})
		twins.slab(top, Vector2.ZERO, Vector2i(200, 200))
		await agree([twins.sprite(top, MIDDLE), twins.sprite(top, Vector2(20, 0), 0.5)])
		top.map(func(node): node.free())


func test_a_throng_above_the_whole_level():
	var inner = twins.add(level(), "Node2D")
	twins.slab(inner, MIDDLE, Vector2i(90, 90))
	var sprite = twins.sprite(twins.add(inner, "Node2D", {"position": Vector2(3, 3)}), MIDDLE)
	twins.slab(inner, MIDDLE, Vector2i(90, 6), Color.BLUE)
	await agree([sprite])


func test_a_sorted_container_in_an_unsorted_throng():
	var sorted = twins.add(level(), "Node2D", SORTED)
	var sprites = [twins.sprite(sorted, Vector2(48, 58)), twins.sprite(sorted, Vector2(40, 48), 0.5)]
	await agree(sprites)
	twins.change(sprites[1], {"position": Vector2(40, 66)})
	await agree(sprites)


func test_a_raised_sprite_and_its_shadow_sort_by_the_body():
	var top = level(SORTED)
	twins.slab(top, MIDDLE, Vector2i(40, 40))
	var body = twins.add(top, "CharacterBody2D", {"position": Vector2(48, 58)})
	twins.add(body, "CollisionShape2D")
	var sprites = [twins.sprite(body, Vector2(4, 2), 0.5), twins.sprite(body, Vector2(0, -16))]
	await agree(sprites, "", "before the wall")
	twins.change(body, {"position": Vector2(48, 47)})
	await agree(sprites, "", "behind it")


func test_a_body_with_a_plain_shadow():
	var body = twins.add(level(SORTED), "Node2D", {"position": MIDDLE})
	var shadow = twins.slab(body, Vector2(0, 12), Vector2i(40, 12), Color(0, 0, 0.5, 0.6))
	var sprite = twins.sprite(body, Vector2.ZERO)
	await agree([sprite], "in one piece")
	twins.change(shadow, {"visible": false})
	await agree([sprite])


func test_a_material_given_on_a_hit_and_taken_back():
	var top = level(SORTED)
	var others = [twins.sprite(top, Vector2(40, 40), 0.3), twins.sprite(top, Vector2(56, 56), 0.6)]
	var sprite = twins.sprite(top, MIDDLE)
	await agree(others + [sprite])
	twins.change(sprite, {"material": whitener})
	await agree([sprite], "material")
	await agree(others)
	eq(Performance.get_custom_monitor("Throng/Unbatched nodes"), 1)
	twins.change(sprite, {"material": null})
	await agree(others + [sprite])


func test_a_parents_material():
	var body = twins.add(level(), "Node2D", {"position": MIDDLE})
	var sprite = twins.sprite(body, Vector2.ZERO)
	await agree([sprite])
	twins.change(sprite, {"use_parent_material": true})
	await agree([sprite])
	twins.change(body, {"material": whitener})
	await agree([sprite], "material")


func test_a_cover_between_two_sprites_and_a_change_of_order():
	var top = level()
	var sprites = [twins.sprite(top, Vector2(34, 48))]
	var cover = twins.slab(top, MIDDLE, Vector2i(30, 60))
	sprites.append(twins.sprite(top, Vector2(62, 48), 0.5))
	await agree(sprites)
	for side in 2:
		top[side].move_child(cover[side], 0)
	await agree(sprites)
	eq(top[1].get_stats().batches, 1)


func test_a_shadow_behind_its_parent():
	var sprite = twins.sprite(level(SORTED), MIDDLE)
	var shadow = twins.sprite(sprite, Vector2(6, 12), 0.5, {"show_behind_parent": true})
	await agree([sprite, shadow])
	twins.change(twins.slab(sprite, Vector2(0, 12), Vector2i(40, 12)), {"show_behind_parent": true})
	await agree([sprite, shadow], "in one piece")


func test_a_sprites_own_filter_and_light_mask():
	var top = level()
	twins.add(twins.root, "PointLight2D", {"texture": Art.texture(Art.filled(Vector2i(200, 200), Color.DIM_GRAY))})
	var sprite = twins.sprite(top, MIDDLE, 0.0, {"scale": Vector2(2, 2)})
	await agree([sprite])
	twins.change(sprite, {"light_mask": 2})
	await agree([sprite], "light_mask")
	twins.change(sprite, {"light_mask": 1, "texture_filter": CanvasItem.TEXTURE_FILTER_LINEAR})
	await agree([sprite], "texture_filter")
	twins.change(sprite, {"texture_filter": CanvasItem.TEXTURE_FILTER_NEAREST})
	await agree([sprite], "", "the viewport's own filter")


func test_groups_masks_and_parallax():
	var top = level()
	var group = twins.add(top, "CanvasGroup", {"position": Vector2(20, 20), "self_modulate": Color(1, 1, 1, 0.5)})
	var mask = twins.slab(top, Vector2(70, 20), Vector2i(40, 10))
	twins.change(mask, {"clip_children": CanvasItem.CLIP_CHILDREN_ONLY})
	var sky = twins.add(top, "Parallax2D", {"repeat_size": Vector2(32, 0), "repeat_times": 4})
	var sprites = [twins.sprite(group, Vector2.ZERO), twins.sprite(group, Vector2(8, 8), 0.5)]
	await agree(sprites + [twins.sprite(mask, Vector2.ZERO), twins.sprite(sky, Vector2(40, 70))], "CanvasGroup")


func test_below_a_plain_node_in_a_moved_throng():
	var top = level({"position": Vector2(20, 20), "modulate": Color.GRAY})
	await agree([twins.sprite(twins.add(top, "Node"), MIDDLE)], "outside its throng")


func test_a_script_that_draws_on_the_sprite():
	var sprite = twins.sprite(level(), MIDDLE, 0.0, {"sprite_frames": Art.patterned(Vector2i(24, 32), 0.0, 2)})
	await agree([sprite])
	for node in sprite:
		node.draw.connect(func(): node.draw_rect(Rect2(0, 0, 30, 6), Color.RED))
		node.queue_redraw()
	await agree([sprite], "script")
	twins.change(sprite, {"frame": 1})
	await agree([sprite], "script")


func test_a_texture_that_changes_by_itself():
	var live = AnimatedTexture.new()
	live.frames = 2
	live.pause = true
	for frame in 2:
		live.set_frame_texture(frame, Art.texture(Art.pattern(Vector2i(20, 20), 0.5 * frame)))
	var sprite = twins.sprite(level(), MIDDLE, 0.0, {"sprite_frames": Art.frames_of([live])})
	await agree([sprite], "changes by itself")
	live.current_frame = 1
	await agree([sprite], "changes by itself")


func test_ties_with_the_rows_of_a_tile_layer_in_the_throng():
	var tiles = TileSet.new()
	var source = TileSetAtlasSource.new()
	source.texture = Art.texture(Art.pattern(Vector2i(16, 16), 0.7))
	source.create_tile(Vector2i.ZERO)
	tiles.add_source(source, 0)
	var top = level(SORTED)
	var sprites = [twins.sprite(top, Vector2(20, 40))]
	for layer in twins.add(top, "TileMapLayer", {"tile_set": tiles, "y_sort_enabled": true}):
		for cell in 36:
			layer.set_cell(Vector2i(cell % 6, cell / 6), 0, Vector2i.ZERO)
	sprites += [twins.sprite(top, Vector2(48, 40), 0.3), twins.sprite(top, Vector2(76, 43), 0.6)]
	await frames(1)
	await agree(sprites)


func test_playing_sprites_keep_up_whether_batched_or_not():
	var art = Art.patterned(Vector2i(24, 32), 0.0, 4)
	art.set_animation_speed(&"default", 23.0)
	var top = level()
	for at in 3:
		var properties = {"sprite_frames": art, "autoplay": "default", "batching_enabled": at == 0}
		twins.sprite(twins.root if at == 2 else top, Vector2(16 + 30 * at, 48), 0.0, properties)
	for frame in 8:
		await twins.agree("frame %d" % frame)


func test_the_usual_enemy_stays_batched():
	var top = level(SORTED)
	twins.slab(top, Vector2.ZERO, Vector2i(200, 200))
	var arts = [Art.solid(Color(0, 0, 0, 0.5), Vector2i(10, 4)), Art.patterned(Vector2i(8, 12))]
	var sprites = []
	for at in 400:
		var body = twins.add(top, "CharacterBody2D", {"position": Vector2(at * 37 % 96, at * 53 % 97)})
		sprites.append(twins.add(body, "sprite", {"sprite_frames": arts[0]}))
		sprites.append(twins.add(body, "sprite", {"sprite_frames": arts[1], "position": Vector2(0, -6)}))
	await agree(sprites)
	check(top[1].get_stats().batches <= 2, str(top[1].get_stats()))


func test_an_absolute_z_index_ignores_a_z_index_that_is_given_above_it_later():
	var world = twins.add(twins.root, "Node2D")
	var top = twins.add(world, "throng")
	var body = twins.add(top, "Node2D")
	var sprites = [twins.sprite(body, MIDDLE, 0.0, {"z_as_relative": false}), twins.sprite(body, Vector2(30, 40), 0.5)]
	twins.change(twins.slab(twins.root, MIDDLE, Vector2i(90, 8)), {"z_index": 1})
	await agree(sprites, "", "nothing raised")
	for raised in [body, top, world]:
		twins.change(raised, {"z_index": 2})
		await agree(sprites, "", "raised")
		twins.change(raised, {"z_index": 0})
		await agree(sprites, "", "lowered")
