extends ThrongTest

const Kit = preload("res://behaviour/kit.gd")

const SAMPLES = {
	"position": [Vector2(1, 2), Vector2(-3, 4)],
	"velocity": [Vector2(1, 2), Vector2(-3, 4)],
	"facing": [Vector2(1, 2), Vector2(-3, 4)],
	"scale": [Vector2(1, 2), Vector2(3, 4)],
	"rotation": [0.5, -1.25],
	"health": [0.5, -1.25],
	"speed_scale": [0.5, -1.25],
	"custom": [0.5, -1.25],
	"move_speed": [0.5, 200.0],
	"radius": [0.0, 20.0],
	"mass": [0.0, INF],
	"attack_range": [-1.0, 4.0],
	"lifetime": [-1.0, 2.5],
	"tint": [Color.RED, Color(0, 2, 0, 0.5)],
	"frame": [1, 3],
	"team": [0, 31],
	"tag": [-1, 1 << 62],
	"flip_h": [true, false],
	"visible": [false, true],
}
const PACKED = {
	TYPE_VECTOR2: TYPE_PACKED_VECTOR2_ARRAY,
	TYPE_FLOAT: TYPE_PACKED_FLOAT32_ARRAY,
	TYPE_COLOR: TYPE_PACKED_COLOR_ARRAY,
	TYPE_INT: TYPE_PACKED_INT32_ARRAY,
	TYPE_BOOL: TYPE_PACKED_BYTE_ARRAY,
}

var throng
var node
var ids


func before_each():
	throng = Kit.throng(self)
	node = Kit.unit()
	throng.add_child(node)
	ids = PackedInt64Array([throng.spawn(Kit.kind(), Vector2.ZERO), node.get_unit()])


func test_every_field_reads_back_for_baked_units_and_nodes():
	for field in SAMPLES:
		var values = SAMPLES[field]
		var packed_type = TYPE_PACKED_INT64_ARRAY if field == "tag" else PACKED[typeof(values[0])]
		for id in ids:
			for value in values:
				throng.call("set_unit_" + field, id, value)
				eq(throng.call("get_unit_" + field, id), value, field)
		for given in [type_convert(values, packed_type), values, values[0]]:
			throng.call("set_unit_%s_many" % field, ids, given)
			var got = throng.call("get_unit_%s_many" % field, ids)
			eq(typeof(got), packed_type, field)
			eq(got, type_convert(values if typeof(given) >= TYPE_ARRAY else [given, given], packed_type), field)


func test_node_and_row_hold_the_same_values():
	throng.position = Vector2(100, 0)
	Kit.with(node, {"position": Vector2(3, 4), "health": 9.0, "modulate": Color.BLUE, "team": 2})
	eq([throng.get_unit_position(ids[1]), throng.get_unit_health(ids[1])], [Vector2(3, 4), 9.0])
	eq([throng.get_unit_tint(ids[1]), throng.get_unit_team(ids[1])], [Color.BLUE, 2])
	var heard = Kit.listen_to_sprite(node.get_child(0))
	throng.set_unit_velocity(ids[1], Vector2(50, 0))
	throng.hold(ids[1], &"attack")
	throng.play(ids[1], &"death")
	throng.set_unit_frame(ids[1], 2)
	eq([node.velocity, node.attacking, heard], [Vector2(50, 0), true, ["animation_changed", "frame_changed"]])
	throng.advance(1.0)
	eq(throng.get_unit_position(ids[1]), Vector2(3, 4), "a node is never moved")


func test_a_despawned_id_is_ignored_in_writing_and_is_zero_in_reading():
	throng.set_unit_health(ids[1], 5.0)
	throng.despawn(ids[0])
	throng.set_unit_health(ids[0], 3.0)
	throng.play(ids[0], &"anything")
	throng.trigger_many(ids.slice(0, 1), &"anything")
	throng.flash(ids[0])
	eq(throng.get_unit_health(0), 0.0, "id 0 gives no error")
	expect_error("get_unit_health_many: 2 ids, such as %d" % ids[0])
	eq(throng.get_unit_health_many([ids[0], ids[1], 0, ids[0]]), [0.0, 5.0, 0.0, 0.0])
	expect_error("get_unit_state: id")
	eq(throng.get_unit_state(ids[0]), &"")


func test_a_wrong_argument_gives_one_error_and_changes_nothing():
	var calls = {
		"set_unit_health_many: there are 2 ids but 3 values": ["set_unit_health_many", ids, [5.0, 5.0, 5.0]],
		"set_unit_health_many: values[1] is NaN": ["set_unit_health_many", ids, PackedFloat32Array([5.0, NAN])],
		"set_unit_health_many: values is of type String": ["set_unit_health_many", ids, "5"],
		"set_unit_health_many: values[1] is null": ["set_unit_health_many", ids, [5.0, null]],
		"set_unit_position: position is (inf, 0.0)": ["set_unit_position", ids[0], Vector2(INF, 0)],
		"set_unit_team: team is 32. Give a team from 0 to 31": ["set_unit_team", ids[0], 32],
		"set_unit_radius: radius is -1.0": ["set_unit_radius", ids[0], -1.0],
		"play_many: there is no animation with name 'swim'. Use one of: attack,": ["play_many", ids, &"swim"],
		"hold: seconds is NaN": ["hold", ids[0], &"attack", true, NAN],
		"advance: delta is -1.0": ["advance", -1.0],
	}
	for message in calls:
		expect_error("Throng2D." + message)
		throng.callv(calls[message][0], calls[message].slice(1))
	throng.advance(0.0)
	eq([throng.get_unit_health_many(ids), throng.get_unit_position(ids[0])], [[1.0, 1.0], Vector2.ZERO])
	eq([throng.get_unit_team(ids[0]), throng.get_unit_radius(ids[0]), throng.get_unit_state(ids[0])], [0, 8.0, &"idle"])


func test_a_clip_that_one_kind_lacks_changes_no_unit():
	ids.append(throng.spawn(Kit.art({"idle": 2}), Vector2.ZERO))
	expect_error("no animation with name 'attack'")
	throng.play_many(ids, &"attack")
	eq(throng.get_unit_animation(ids[0]), &"idle")
