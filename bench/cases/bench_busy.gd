extends "scenes.gd"
## The frame that a game makes, with no window: every velocity is written, and units turn, die, fade and are replaced.

const COUNT := 100_000
const DEATHS := 20
const FRAMES := 12


## Decides what happens in each frame, which is a game's own work and is not timed, and then tells the throng.
class Game:
	var throng: Throng2D
	var kinds: Array
	var ids: PackedInt64Array
	var velocities: PackedVector2Array
	var spots: PackedVector2Array
	var victims: PackedInt64Array = []
	var places: PackedInt32Array = []
	var frame: int = 0

	## Every velocity changes a little, and a tenth turn anywhere. No tinted unit is among the victims.
	func decide() -> void:
		frame += 1
		velocities = Transform2D(0.001, Vector2.ZERO) * velocities
		for at: int in range(frame % 10, COUNT, 10):
			velocities[at] = velocities[at].rotated(randf() * TAU)
		victims.clear()
		places.clear()
		for death: int in DEATHS:
			places.append(death * COUNT / DEATHS + 100 * (randi() % (COUNT / DEATHS / 100)) + randi_range(1, 99))
			victims.append(ids[places[death]])

	func play() -> void:
		throng.damage_many(victims, 1.0)
		var born: PackedInt64Array = throng.spawn_many(kinds[frame % 2], spots.slice(frame % 500, frame % 500 + DEATHS))
		for death: int in DEATHS:
			ids[places[death]] = born[death]
		throng.set_unit_velocity_many(ids, velocities)


func make_mortal_kind(color):
	var image = Image.create_empty(24, 8, false, Image.FORMAT_RGBA8)
	image.fill(color)
	var clips = {"move": {"first": 0, "count": 6}, "death": {"first": 6, "count": 6}}
	var art = ThrongSheets.from_grid(ImageTexture.create_from_image(image), Vector2i(4, 4), clips)
	return make_kind(art, {"corpse_time": 0.5})


func add_game(sorted):
	var game = Game.new()
	game.kinds = kinds
	game.throng = add_throng(COUNT, sorted)
	game.ids = game.throng.get_units()
	game.velocities = headings(COUNT)
	game.spots = places(500 + DEATHS)
	var tinted = PackedInt64Array(range(0, COUNT, 100).map(func(at): return game.ids[at]))
	game.throng.set_unit_tint_many(tinted, Color.RED)
	return game


func time_busy(sorted):
	kinds = [make_mortal_kind(Color.GREEN), make_mortal_kind(Color.GRAY)]
	add_nodes(COUNT, sorted)
	var game = add_game(sorted)
	var scenes = get_children()
	var time_scene = func(scene, each_frame, prepare):
		show_only(scene, scenes)
		return (await time_frames(FRAMES, 5, each_frame, prepare)).median
	# Corpses come and go at the same rate once the first have faded.
	show_only(scenes[1], scenes)
	await time_frames(1, 80, game.play, game.decide)
	var timers = [time_scene.bind(scenes[0], Callable(), Callable()), time_scene.bind(scenes[1], game.play, game.decide)]
	var times = await take_turns(timers, 7)
	var corpses = game.throng.get_unit_count() - COUNT
	require(corpses > 50 * DEATHS and corpses < 80 * DEATHS, "the dead fade and go, leaving not %d" % corpses)
	require_uploads(game.throng, COUNT, 7 * FRAMES)
	add_child(scenes[0])
	return times


func bench_busy():
	var times = await time_busy(false)
	report_faster("100,000 in a busy frame", times[1], times[0], 60, "AnimatedSprite2D, only moving")


func bench_busy_sorted():
	var times = await time_busy(true)
	report_faster("100,000 in a busy frame, y-sorted", times[1], times[0])
