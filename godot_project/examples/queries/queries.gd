extends Node2D

const RADIUS: float = 40.0
const BOX: Rect2 = Rect2(-190, -70, 90, 60)
const BEAM_START: Vector2 = Vector2(200, 100)

var _time: float
var _middle: Vector2
var _beam_end: Vector2

@onready var throng: Throng2D = $Throng2D


func _process(delta: float) -> void:
	_time += delta
	_middle = Vector2(sin(_time * 0.7) * 110.0 - 40.0, 40.0)
	_beam_end = BEAM_START + Vector2.from_angle(sin(_time) * 0.5 - 2.2) * 210.0
	throng.set_unit_tint_many(throng.get_units(), Color(0.45, 0.5, 0.55))
	throng.set_unit_tint_many(throng.query_circle(_middle, RADIUS), Color.WHITE)
	throng.set_unit_tint_many(throng.query_rect(BOX), Color.WHITE)
	throng.set_unit_tint_many(throng.query_segment(BEAM_START, _beam_end), Color.WHITE)
	throng.flash(throng.query_nearest(get_local_mouse_position(), 30.0))
	queue_redraw()


func _draw() -> void:
	draw_circle(_middle, RADIUS, Color.GOLD, false, 1.0)
	draw_rect(BOX, Color.GOLD, false, 1.0)
	draw_line(BEAM_START, _beam_end, Color.GOLD, 1.0)
