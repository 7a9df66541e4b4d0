@tool
@icon("icons/throng_contact.svg")
class_name ThrongContact
extends Resource
## What touching a unit does: a bullet, a spiked enemy, an aura or a pick-up.
##
## Set it as [member AnimatorController.contact_profile]. The unit then hits each living unit of [member teams] that
## its circle touches at any moment of a step, so no speed skips a victim. [signal Throng2D.units_hit] reports the hits.
## A throng reads this resource once when it bakes a scene; a node follows its changes.

## What a baked unit does at one of the throng's walls.
enum OnWall {
	WALL_SLIDE,  ## Slides along the wall, as other units do.
	WALL_DIE,  ## Dies at the wall.
	WALL_BOUNCE,  ## Bounces off the wall, and keeps its speed.
}

## Slides along the wall, as other units do.
const WALL_SLIDE: OnWall = OnWall.WALL_SLIDE
## Dies at the wall.
const WALL_DIE: OnWall = OnWall.WALL_DIE
## Bounces off the wall, and keeps its speed.
const WALL_BOUNCE: OnWall = OnWall.WALL_BOUNCE

const _TEAM_NAMES: String = "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"

## Whom it hits: a mask with the bit [code]1 << team[/code] for each team, or -1 for all. An attack that fires the
## unit sets its own, and so does [method Throng2D.set_unit_hit_teams].
@export_custom(PROPERTY_HINT_FLAGS, _TEAM_NAMES) var teams: int = 0:
	set(value):
		teams = value
		emit_changed()

## The health that each victim loses. A negative amount heals. [method Throng2D.set_unit_contact_damage] changes it
## for one unit.
@export var damage: float = 1.0:
	set(value):
		damage = value
		emit_changed()

## The speed at which a baked victim is knocked away, as by [method Throng2D.impulse_many]. Negative pulls.
@export_range(0.0, 1000.0, 1.0, "or_greater", "or_less", "suffix:px/s") var knockback: float = 0.0:
	set(value):
		knockback = value
		emit_changed()

## Applied to each victim.
@export var effect: ThrongEffect:
	set(value):
		effect = value
		emit_changed()

## Seconds before it may hit the same unit again. With [code]INF[/code] it hits each once; with 0, in every step.
@export_custom(PROPERTY_HINT_NONE, "suffix:s") var interval: float = INF:
	set(value):
		interval = value
		emit_changed()

## It dies after this many hits: 1 is a bullet, and 3 pierces two. With 0 it never does. Set the controller's
## [member AnimatorController.corpse_time] to 0 for it to despawn once its death has played.
@export_range(0, 16, 1, "or_greater") var max_hits: int = 0:
	set(value):
		max_hits = value
		emit_changed()

## What a baked unit does at a wall, if it is [member AnimatorController.blocked_by_obstacles].
@export var on_wall: OnWall = OnWall.WALL_SLIDE:
	set(value):
		on_wall = value
		emit_changed()

## Radians a second by which a baked unit's velocity turns towards the nearest unit that it could hit. With no such
## unit, it flies on.
@export_range(0.0, 20.0, 0.01, "or_greater", "suffix:rad/s") var turn_rate: float = 0.0:
	set(value):
		turn_rate = value
		emit_changed()

## Rotates a baked unit to point along its velocity, and never mirrors it. Draw its art pointing right.
@export var rotate_to_velocity: bool = false:
	set(value):
		rotate_to_velocity = value
		emit_changed()
