extends ThrongTest

const Kit = preload("../kit.gd")
const Memory = preload("process_memory.gd")
const TIME_SCALE = 6.0
const FRAMES_A_MINUTE = 600

var _own_scene


func before_each():
	_own_scene = get_tree().current_scene
	get_tree().current_scene = null


func after_each():
	get_tree().unload_current_scene()
	get_tree().current_scene = _own_scene


func test_an_hour_of_churn_and_changes_of_scene_leaves_nothing_behind():
	time_limit(900)
	seed(1)
	var lasting = Kit.throng(self, {"process_callback": Throng2D.PROCESS_IDLE})
	var clock = lasting.spawn(Kit.art({"idle": [7, 3.25, true]}), Vector2.ZERO)
	var node = Kit.picture({"idle": [7, 3.25, true]}, {"autoplay": "idle"})
	add_child(node)
	Engine.time_scale = TIME_SCALE
	var played = 0.0
	var usage = []
	for minute in 60:
		get_tree().change_scene_to_packed(_level())
		for frame in FRAMES_A_MINUTE:
			played += get_process_delta_time()
			await frames(1)
			if frame % 5 == 2:
				_churn(get_tree().current_scene, frame)
		check(get_tree().current_scene.get_node("Throng").get_stats().drawn > 50, "a crowd is in play")
		get_tree().unload_current_scene()
		usage.append([Performance.get_monitor(Performance.OBJECT_COUNT), Memory.read()])
	near(played, 3600.0, 0.2)
	near(node.frame + node.frame_progress, fmod(played * 3.25, 7.0), 0.01, "no drift")
	eq(lasting.get_unit_frame(clock), node.frame)
	eq(usage[59][0], usage[9][0], "objects")
	check(usage[59][1] - usage[9][1] < 2.0, "megabytes, from minute 10 to 60: %s" % [[usage[9][1], usage[59][1]]])


## Every level has art of its own.
func _level():
	var level = Kit.with(Node2D.new(), {"y_sort_enabled": true})
	level.add_child(Kit.with(Sprite2D.new(), {"name": "Player", "position": Vector2(30, 30)}))
	var throng = Kit.with(Throng2D.new(), {"name": "Throng", "y_sort_enabled": true, "separation": 0.5})
	throng.cull_offscreen = false
	level.add_child(throng)
	level.set_meta("kind", Kit.kind(Kit.FOUR, {"lifetime": 6.0, "corpse_time": 0.5, "attack_range": 2.0}))
	level.set_meta("art", Kit.art())
	return Kit.pack(level)


func _churn(level, frame):
	var throng = level.get_node("Throng")
	throng.chase_many(throng.spawn_many(level.get_meta("kind"), Kit.spots(20)), level.get_node("Player"))
	var hit = throng.query_circle(Vector2(randf(), randf()) * 60.0, 10.0)
	throng.flash_many(hit)
	throng.damage_many(hit, 0.4)
	throng.despawn_many(hit.slice(0, 2))
	throng.add_child(Kit.unit(level.get_meta("art")))
	if throng.get_child_count() > 5:
		throng.get_child(0).queue_free()
	if frame % 100 == 2:
		throng.load_state(throng.save_state())
