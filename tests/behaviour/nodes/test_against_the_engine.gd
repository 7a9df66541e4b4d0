extends ThrongTest
## Plays the same random calls on AnimatedSprite2D, on an ActiveAnimation by itself and on a batched one.
##
## The sequences stay clear of where the engine loses time: frames are of even duration, and no step is as long as a
## frame. Steps of random length stay off the borders of frames, where either frame is right. One loss remains: in a
## clip of one frame, rounding can make the engine drop the rest of a step. Such a sequence ends there.

const Kit = preload("res://behaviour/kit.gd")
const SEQUENCES = 250
const ROUNDS = 8
const FRAMES = 45
const SPEEDS = [1.0, 1.0, 0.37, 1.63, -1.0, -0.71, 0.0]

var random = RandomNumberGenerator.new()
var arts = [
	Kit.art({"b": [4, 13.37, true], "a": [3, 17.11, false], "one": [1, 9.13, true], "still": [3, 0.0, true], "none": 0}),
	Kit.art({"c": [5, 21.71, true], "a": [2, 11.93, true], "one": [1, 15.07, false]}),
]


func pick(list):
	return list[random.randi() % list.size()]


func random_call(sprite):
	var clip = StringName(pick(sprite.sprite_frames.get_animation_names()))
	var calls = [
		["play"],
		["play", clip],
		["play", clip],
		["play", pick([clip, &""]), pick(SPEEDS), random.randf() < 0.5],
		["play_backwards", pick([clip, &""])],
		["pause"],
		["stop"],
		["set_animation", clip],
		["set_frame", random.randi_range(-1, 5)],
		["set_frame_progress", random.randf()],
		["set_frame_and_progress", random.randi_range(-1, 5), random.randf()],
		["set_speed_scale", pick(SPEEDS)],
		["set_sprite_frames", pick(arts)],
	]
	return pick(calls)


func state(sprite, heard):
	return [sprite.animation, sprite.frame, sprite.is_playing(), snappedf(sprite.get_playing_speed(), 1e-4), heard]


func agree(trio):
	var want = state(trio.sprites[0], trio.heard[0])
	for index in [1, 2]:
		var sprite = trio.sprites[index]
		if state(sprite, trio.heard[index]) != want or absf(sprite.frame_progress - trio.sprites[0].frame_progress) > 1e-3:
			var story = "sprite %d after %s" % [index, trio.calls.slice(-6)]
			eq(state(sprite, trio.heard[index]), want, story)
			near(sprite.frame_progress, trio.sprites[0].frame_progress, 1e-3, story)
			return false
	trio.heard.map(func(heard): heard.clear())
	return true


## Whether the engine's step stopped at the end of a clip's only frame, with time to spare.
func lost_time(trio):
	var sprite = trio.sprites[0]
	var progress = sprite.frame_progress if sprite.get_playing_speed() < 0 else 1.0 - sprite.frame_progress
	return sprite.animation == &"one" and sprite.get_playing_speed() != 0 and progress < 1e-6


func make_trio(parents):
	var trio = {"sprites": [AnimatedSprite2D.new(), ActiveAnimation.new(), ActiveAnimation.new()], "calls": []}
	trio.heard = trio.sprites.map(Kit.listen_to_sprite)
	var autoplay = pick(["", "a", "b"])
	for index in 3:
		parents[index].add_child(Kit.with(trio.sprites[index], {"sprite_frames": arts[0], "autoplay": autoplay}))
	return trio


func test_frames_progress_and_signals_agree():
	time_limit(400)
	random.seed = 4
	var compared = 0
	for round in ROUNDS:
		var holder = Node2D.new()
		add_child(holder)
		var parents = [holder, holder, Kit.throng(holder, {"process_callback": Throng2D.PROCESS_IDLE})]
		await frames(1)
		var trios = range(SEQUENCES).map(func(_index): return make_trio(parents))
		for frame in FRAMES:
			trios = trios.filter(func(trio): return not lost_time(trio))
			for trio in trios:
				if not agree(trio):
					return
				while random.randf() < 0.25:
					var call = random_call(trio.sprites[0])
					trio.calls.append([frame] + call)
					trio.sprites.map(func(sprite): sprite.callv(call[0], call.slice(1)))
					if not agree(trio):
						return
				compared += 1
			Engine.time_scale = random.randf_range(0.5, 1.0)
			await frames(1)
		holder.free()
	check(compared > 0.95 * SEQUENCES * ROUNDS * FRAMES, "only %d frames were compared" % compared)


## The clips that both kinds of node go to when `art` replaces one that they were playing "gone" from.
func fallbacks(art):
	var clips = []
	for sprite in [AnimatedSprite2D.new(), ActiveAnimation.new(), ActiveAnimation.new()]:
		sprite.sprite_frames = Kit.art({"gone": 2})
		sprite.animation = &"gone"
		sprite.sprite_frames = art
		clips.append(sprite.animation)
		sprite.free()
	return clips


func test_new_art_that_lacks_the_clip_starts_on_the_one_added_first():
	var art = Kit.art({"zigzag": 2, "amble": 2})
	eq(fallbacks(art), [&"zigzag", &"zigzag", &"zigzag"])
	art.add_animation(&"default")
	eq(fallbacks(art), [&"zigzag", &"zigzag", &"zigzag"], "not on a later default")
	art.remove_animation(&"zigzag")
	eq(fallbacks(art), [&"amble", &"amble", &"amble"])
	art.remove_animation(&"amble")
	art.add_animation(&"amble")
	await frames(1)
	eq(fallbacks(art), [&"default", &"default", &"default"])
	for clip in art.get_animation_names():
		art.remove_animation(clip)
	eq(fallbacks(art), [&"", &"", &""])
