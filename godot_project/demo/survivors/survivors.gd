extends Node2D
## A survivors-like: outlast the waves, and collect gems to grow stronger. The scenes in kinds/ say who hurts whom.

const Figures := preload("../figures.gd")
const Player := preload("player.gd")
const Teams := preload("teams.gd")
const Weapon := preload("weapon.gd")
const SLIME: PackedScene = preload("kinds/slime.tscn")
const GUNNER: PackedScene = preload("kinds/gunner.tscn")
const KING: PackedScene = preload("kinds/king.tscn")
const GEM: PackedScene = preload("kinds/gem.tscn")
const HEART: PackedScene = preload("kinds/heart.tscn")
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
		throng.chase_many(throng.query_circle(player.position, 60.0, Teams.PICKUPS), player)
	var level: float = pow(gems / 4.0, 0.4) + 1.0
	for weapon: Weapon in _weapons:
		weapon.level = int(level) if alive else 0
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
	_surround(GUNNER, 3 * wave * (wave - 1), 60.0)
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


func _announce(words: String, seconds: float = 1.2) -> void:
	if _fade:
		_fade.kill()
	%Banner.text = words
	%Banner.modulate.a = 1.0
	_fade = create_tween()
	_fade.tween_property(%Banner, ^"modulate:a", 0.0, 0.5).set_delay(seconds)


func _on_units_hit(sources: PackedInt64Array, targets: PackedInt64Array, _amounts: PackedFloat32Array) -> void:
	gems += throng.filter_units(sources, GEM).size()
	throng.flash_many(throng.filter_units(targets, null, Teams.ENEMIES))
	if stress:
		player.health = Player.FULL_HEALTH
	elif targets.count(player.get_unit()) > throng.filter_units(sources, null, Teams.PICKUPS).size():
		throng.flash(player.get_unit())


func _on_states_entered(ids: PackedInt64Array, state: StringName) -> void:
	if state != &"death":
		return
	var defeated: PackedInt64Array = throng.filter_units(ids, null, Teams.ENEMIES)
	kills += defeated.size()
	throng.spawn_many(GEM, throng.get_unit_position_many(defeated))
	throng.spawn_many(HEART, throng.get_unit_position_many(throng.filter_units(defeated, KING)))
	if player.health <= 0.0 and player.get_unit() in ids:
		_announce("Overrun in wave %d\nR starts again" % wave, 60.0)
