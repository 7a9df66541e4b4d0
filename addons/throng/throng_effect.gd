@tool
@icon("icons/throng_effect.svg")
class_name ThrongEffect
extends Resource
## A timed change to a unit, such as a slow or a burn.
##
## Put it in a [ThrongAttack] or a [ThrongContact], or pass it to [method Throng2D.apply_effect_many]. A unit's effects
## combine with each other and with its own values, which do not change. Snapshots hold them.

## Its name. A unit has one effect of each name, and applying that again renews it.
@export var effect: StringName = &"":
	set(value):
		effect = value
		emit_changed()

## How long it lasts. With [code]INF[/code] it lasts until [method Throng2D.remove_effect_many].
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var seconds: float = 1.0:
	set(value):
		seconds = value
		emit_changed()

## Multiplies the speed at which a baked unit moves, from 0 to 1,000. Its clips play as before.
@export_range(0.0, 4.0, 0.01, "or_greater") var speed_factor: float = 1.0:
	set(value):
		speed_factor = value
		emit_changed()

## The health that the unit loses each second. A negative amount heals.
@export var damage_per_second: float = 0.0:
	set(value):
		damage_per_second = value
		emit_changed()

## Multiplies the unit's colours.
@export var tint: Color = Color.WHITE:
	set(value):
		tint = value
		emit_changed()
