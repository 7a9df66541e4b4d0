extends "../crowds/crowd_case.gd"

const PATH = "res://only_in_memory/unit.tscn"


## Puts the kind at a path, and saves one unit of it from a throng that is then replaced.
func save_one(prepare: Callable = func(_id): pass) -> PackedByteArray:
	kind.take_over_path(PATH)
	prepare.call(spawn(Vector2(3, 4)))
	var bytes = throng.save_state()
	throng.free()
	throng = add_throng()
	kind = null
	return bytes


## The snapshot with some bytes replaced by as many others, and a checksum to match.
func edited(bytes: PackedByteArray, from: PackedByteArray, to: PackedByteArray) -> PackedByteArray:
	var changed = bytes.hex_encode().replace(from.hex_encode(), to.hex_encode()).hex_decode()
	# A gzip stream ends with the CRC-32 and the length of its content.
	var zipped = changed.slice(24).compress(FileAccess.COMPRESSION_GZIP)
	changed.encode_u32(20, zipped.decode_u32(zipped.size() - 8))
	return changed


func test_clips_are_found_by_name_in_changed_art():
	var bytes = save_one(
		func(id):
			throng.hold(id, &"attack")
			throng.advance(0.25)
	)
	kind = pack(make_controller({}, make_art(["a_new_clip", "attack", "idle"])))
	kind.take_over_path(PATH)
	eq(throng.load_state(bytes), OK)
	var id = throng.get_units()[0]
	eq([throng.get_unit_animation(id), throng.get_unit_frame(id)], [&"attack", 2])
	throng.advance(0.06)
	eq([throng.get_unit_state(id), throng.get_unit_frame(id)], [&"attack", 3])


func test_a_clip_state_and_layer_that_are_gone_each_get_a_warning():
	var controller = make_controller({"states": make_state(&"dance")}, make_art(["idle", "dance"]))
	add_layer(controller, "Hat", make_art())
	kind = pack(controller)
	var bytes = save_one(
		func(id):
			throng.hold(id, &"dance")
			run(1)
	)
	kind = pack(make_controller())
	kind.take_over_path(PATH)
	expect_warning('%s no longer has the clip "dance"' % PATH)
	expect_warning('no longer has the state "dance"')
	expect_warning('no longer has the layer "Hat"')
	eq(throng.load_state(bytes), OK)
	var id = throng.get_units()[0]
	eq([throng.get_unit_position(id), throng.get_unit_animation(id)], [Vector2(3, 4), &"idle"])


func test_a_kind_that_is_gone_gets_a_warning_and_the_rest_load():
	var bytes = save_one(func(_id): throng.spawn(load("res://fixtures/snapshots/soldier.tscn"), Vector2.ONE))
	expect_warning("the kind %s no longer exists, so its 1 units are left out" % PATH)
	eq(throng.load_state(bytes), OK)
	eq(throng.get_unit_position_many(throng.get_units()), [Vector2.ONE])


func test_a_chased_node_that_is_gone_gets_a_warning_and_its_chasers_stop():
	var id = spawn(Vector2.ZERO)
	throng.chase_many([id], add_marker(Vector2(99, 0)))
	run(1)
	var bytes = throng.save_state()
	$Marker.free()
	expect_warning('the node "../Marker" no longer exists')
	eq(throng.load_state(bytes), OK)
	run(1)
	eq(throng.get_unit_velocity(id), Vector2.ZERO)


func test_nothing_outside_the_project_is_loaded():
	var bytes = save_one()
	var kept = throng.spawn(make_art(), Vector2.ZERO)
	for start in ["user://", "res://../", "res://a\\..\\..\\", "uid://", "mods/"]:
		expect_error("which is outside res://")
		var path = start.rpad(PATH.length() - 5, "x") + ".tscn"
		eq(throng.load_state(edited(bytes, PATH.to_utf8_buffer(), path.to_utf8_buffer())), ERR_FILE_BAD_PATH)
	eq(throng.get_units(), [kept])


func test_a_position_past_the_limit_is_refused_though_the_checksum_matches():
	var id = spawn(Vector2(3, 4))
	var near_by = PackedVector2Array([Vector2(3, 4)]).to_byte_array()
	var far = PackedVector2Array([Vector2(1e27, 4)]).to_byte_array()
	expect_error("a unit's position is out of range, and must be finite numbers, within 1e15 of 0")
	eq(throng.load_state(edited(throng.save_state(), near_by, far)), ERR_FILE_CORRUPT)
	eq(throng.get_unit_position(id), Vector2(3, 4))


func test_a_snapshot_of_version_1_still_loads():
	add_marker(Vector2(0, 900))
	eq(throng.load_state(FileAccess.get_file_as_bytes("res://fixtures/snapshots/version_1.snapshot")), OK)
	var ids = throng.get_units()
	eq(ids, [16777216, 16777218, 16777219, 16777220, 16777221])
	eq(Array(ids).map(throng.get_unit_state), [&"move", &"move", &"attack", &"death", &"attack"])
	eq(throng.get_unit_position_many(ids).slice(0, 3), [Vector2(-25, 0), Vector2(0, 225), Vector2(300, 0)])
	eq(throng.get_unit_health_many(ids), [5.0, 5.0, 5.0, -1.0, 5.0])
	eq(throng.get_unit_frame_many(ids), [1, 1, 1, 1, 0])
	eq(throng.get_unit_target_many(ids), [0, 0, ids[4], 0, 0])
	eq(
		[throng.get_unit_tag(ids[0]), throng.get_unit_tint(ids[0]), throng.get_unit_flip_h(ids[0])],
		[-7, Color.RED, true]
	)
	eq([throng.get_unit_scale(ids[1]), throng.get_unit_rotation(ids[1])], [Vector2(2, 3), 0.5])
	eq([throng.get_unit_team(ids[4]), throng.get_unit_radius(ids[4]), throng.get_unit_mass(ids[4])], [1, 12.0, INF])
	eq([throng.get_unit_lifetime(ids[2]), spawn(Vector2.ZERO)], [9.75, 33554433])
	throng.advance(1.0)
	throng.advance(0.0)
	eq(throng.get_unit_position_many(ids.slice(0, 2)), [Vector2(-100, 0), Vector2(0, 325)])
	eq([throng.has_unit(ids[3]), throng.get_unit_state(ids[4])], [false, &"idle"])
