extends RefCounted
## Builds the art, units and throngs that the behaviour tests share.

const FOUR = {"idle": 4, "move": 4, "attack": 4, "death": [4, 10.0, false]}


## `clips` maps a name to a frame count, or to [frames, fps, loop]. `frames` may be a list of durations.
static func art(clips = FOUR):
	var texture = ImageTexture.create_from_image(Image.create(4, 4, false, Image.FORMAT_RGBA8))
	var frames = SpriteFrames.new()
	frames.remove_animation(&"default")
	for clip in clips:
		var spec = clips[clip] if clips[clip] is Array else [clips[clip], 10.0, true]
		frames.add_animation(clip)
		frames.set_animation_speed(clip, spec[1])
		frames.set_animation_loop(clip, spec[2])
		for index in len(spec[0]) if spec[0] is Array else spec[0]:
			frames.add_frame(clip, texture, spec[0][index] if spec[0] is Array else 1.0)
	return frames


static func with(object, properties):
	for property in properties:
		object.set(property, properties[property])
	return object


static func picture(clips = FOUR, properties = {}):
	var node = ActiveAnimation.new()
	node.name = "Body"
	node.sprite_frames = clips if clips is SpriteFrames else art(clips)
	return with(node, properties)


static func unit(clips = FOUR, properties = {}, layer_properties = {}):
	var controller = with(AnimatorController.new(), properties)
	controller.add_child(picture(clips, layer_properties))
	return controller


static func state(name, properties = {}):
	return with(with(AnimatorState.new(), {"state": name}), properties)


static func event(animation, frame, name):
	return with(AnimatorEvent.new(), {"animation": animation, "frame": frame, "event": name})


## Packs a tree of nodes, and frees it.
static func pack(root):
	for node in root.find_children("*", "", true, false):
		if node.owner == null:
			node.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


static func kind(clips = FOUR, properties = {}, layer_properties = {}):
	return pack(unit(clips, properties, layer_properties))


## A throng that steps only when told to.
static func throng(parent, properties = {}):
	var node = with(Throng2D.new(), {"process_callback": Throng2D.PROCESS_MANUAL, "cull_offscreen": false})
	parent.add_child(with(node, properties))
	return node


static func spots(count):
	var positions = PackedVector2Array()
	positions.resize(count)
	for index in count:
		positions[index] = Vector2(index % 300, index / 300.0)
	return positions


## Gives a list that gains "label name" for each id in each of a throng's signals.
static func listen(node, only = 0):
	var heard = []
	var labels = {
		"animations_finished": "finished",
		"animations_looped": "looped",
		"frame_events_reached": "event",
		"states_entered": "entered",
		"states_exited": "exited",
	}
	for name in labels:
		var note = func(ids, what):
			for id in ids:
				if only == 0 or id == only:
					heard.append("%s %s" % [labels[name], what])
		node.connect(name, note)
	return heard


## Gives a list that gains the name of each signal that a sprite emits.
static func listen_to_sprite(node):
	var heard = []
	for name in ["animation_changed", "animation_finished", "animation_looped", "frame_changed", "sprite_frames_changed"]:
		node.connect(name, func(): heard.append(name))
	if node is ActiveAnimation:
		node.frame_event.connect(func(name): heard.append("event %s" % name))
	return heard


## Empties a list, and gives what it held.
static func drain(list):
	var held = list.duplicate()
	list.clear()
	return held
