extends Node2D
## A survivors-like: outlast the waves, and collect gems to grow stronger.

const Figures := preload("../figures.gd")
const Player := preload("player.gd")
const Teams := preload("teams.gd")
const Weapon := preload("weapon.gd")
const SLIME: PackedScene = preload("res://art/slime.tscn")
const ROBOT: PackedScene = preload("res://art/robot.tscn")
const KING: PackedScene = preload("res://art/king_slime.tscn")
const GEM: PackedScene = preload("res://art/gem.tscn")
const HEART: PackedScene = preload("res://art/heart.tscn")
const SAVE_PATH: String = "user://survivors.save"
const WAVE_SECONDS: float = 7.0
const STRESS_COUNT: int = 20_000

var time: float
var wave: int
var kills: int
var gems: int
var stress: bool

var _fade: Tween

@onready var throng: Throng2D = %Throng
@onready var player: Player = %Player
@onready var _weapons: Array[Weapon] = [%Wand, %Blades]


func _process(delta: float) -> void:
	var alive: bool = player.health > 0.0
	if alive:
		time += delta
		if time >= wave * WAVE_SECONDS:
			_send_wave()
		_collect()
	var level: float = pow(gems / 4.0, 0.4) + 1.0
	for weapon: Weapon in _weapons:
		weapon.level = int(level)
		weapon.visible = alive
		weapon.set_process(alive)
	%Level.text = "Level %d" % level
	%Progress.ratio = fmod(level, 1.0)
	%Score.text = "%d:%02d  ·  %s defeated" % [time / 60.0, int(time) % 60, Figures.with_commas(kills)]


func _unhandled_key_input(event: InputEvent) -> void:
	var actions: Dictionary = {KEY_K: save_game, KEY_L: continue_game, KEY_R: restart, KEY_T: start_stress}
	var key: Key = (event as InputEventKey).keycode
	if event.is_pressed() and not event.is_echo() and key in actions:
		actions[key].call()


func save_game() -> void:
	if player.health <= 0.0:
		return
	var file: FileAccess = FileAccess.open(SAVE_PATH, FileAccess.WRITE)
	# The snapshot holds every enemy, fireball and pick-up. The player is a node, so she is ours to save.
	var game: Array = [throng.save_state(), player.position, player.health, time, wave, kills, gems, stress]
	_announce("Saved" if file and file.store_var(game) else "Could not save")


func continue_game() -> void:
	var file: FileAccess = FileAccess.open(SAVE_PATH, FileAccess.READ)
	var game: Variant = file.get_var() if file else null
	if game is Array and game.size() == 8 and throng.load_state(game[0]) == OK:
		_set_progress.callv(game.slice(1))
		_announce("Welcome back")
	else:
		_announce("There is no saved game to continue")


func restart() -> void:
	throng.clear()
	_set_progress(Vector2.ZERO, Player.FULL_HEALTH, 0.0, 0, 0, 0, false)


## Adds a horde, each time it is called. From then on the player takes no damage.
func start_stress() -> void:
	stress = true
	_surround(SLIME, STRESS_COUNT, 1100.0)
	_announce("%s more" % Figures.with_commas(STRESS_COUNT))


func _set_progress(
	place: Vector2, health: float, seconds: float, waves: int, defeated: int, collected: int, stressed: bool
) -> void:
	player.position = place
	player.health = health
	time = seconds
	wave = waves
	kills = defeated
	gems = collected
	stress = stressed


func _send_wave() -> void:
	wave += 1
	_surround(SLIME, 50 + 8 * wave * wave, 200.0)
	_surround(ROBOT, 3 * wave * (wave - 1), 60.0)
	_surround(KING, wave - 2, 20.0)
	_announce("Wave %d" % wave)


## Spawns a ring of enemies round the player, at the edge of the view, and sets them on her.
## Each wave is tougher and quicker than the last.
func _surround(kind: PackedScene, count: int, depth: float) -> void:
	var spots: PackedVector2Array = []
	for index: int in count:
		spots.append(player.position + Vector2.from_angle(randf() * TAU) * (240.0 + sqrt(randf()) * depth))
	var ids: PackedInt64Array = throng.spawn_many(kind, spots)
	if ids:
		throng.set_unit_health_many(ids, throng.get_unit_health(ids[0]) * (0.8 + wave * 0.2))
		throng.set_unit_move_speed_many(ids, throng.get_unit_move_speed(ids[0]) + 8.0 + wave * 2.0)
		throng.set_unit_speed_scale_many(ids, 1.5)
		throng.chase_many(ids, player)


func _collect() -> void:
	throng.chase_many(throng.query_circle(player.position, 60.0, Teams.PICKUPS), player)
	var touched: PackedInt64Array = throng.query_circle(player.position, 10.0, Teams.PICKUPS)
	gems += throng.filter_units(touched, GEM).size()
	player.health = minf(player.health + 30.0 * throng.filter_units(touched, HEART).size(), Player.FULL_HEALTH)
	throng.despawn_many(touched)


func _announce(words: String, seconds: float = 1.2) -> void:
	if _fade:
		_fade.kill()
	%Banner.text = words
	%Banner.modulate.a = 1.0
	_fade = create_tween()
	_fade.tween_property(%Banner, ^"modulate:a", 0.0, 0.5).set_delay(seconds)


func _on_weapon_killed(ids: PackedInt64Array) -> void:
	kills += ids.size()
	throng.spawn_many(GEM, throng.get_unit_position_many(ids))
	throng.spawn_many(HEART, throng.get_unit_position_many(throng.filter_units(ids, KING)))


func _on_frame_events_reached(attackers: PackedInt64Array, _event: StringName) -> void:
	var targets: PackedInt64Array = throng.get_unit_target_many(attackers)
	if stress or player.get_unit() not in targets:
		return
	throng.flash(player.get_unit())
	if throng.damage_many(targets, 3.0):
		_announce("Overrun in wave %d\nR starts again" % wave, 60.0)
