@tool
@icon("icons/throng_attack.svg")
class_name ThrongAttack
extends Resource
## What a baked unit's swing does to its target, with no script: damage, or a projectile.
##
## Set it as [member AnimatorController.attack_profile], give the controller an
## [member AnimatorController.attack_range], and send the unit with [method Throng2D.chase_many] or
## [method Throng2D.engage_many]. A swing lands at the attack clip's frame event named [code]hit[/code], or half way
## through the clip if it has none. A throng reads this resource once, when it bakes the scene.

## The health that the target loses. A negative amount heals. A [member projectile] deals its own instead.
@export var damage: float = 1.0:
	set(value):
		damage = value
		emit_changed()

## Seconds from the end of one swing to the start of the next. Meanwhile the unit walks or idles as usual.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:s") var cooldown: float = 0.0:
	set(value):
		cooldown = value
		emit_changed()

## A scene that is fired at the target in place of the damage, at its own [member AnimatorController.move_speed].
## Its [member AnimatorController.contact_profile] says what it does. It hits the teams that the shooter engages, and
## the target's.
@export var projectile: PackedScene:
	set(value):
		projectile = value
		emit_changed()

## Where the projectile starts, from the origin of a unit that faces right. It is mirrored with the unit.
@export_custom(PROPERTY_HINT_NONE, "suffix:px") var muzzle: Vector2 = Vector2.ZERO:
	set(value):
		muzzle = value
		emit_changed()

## Applied to the target, or carried by the projectile to those that it hits.
@export var effect: ThrongEffect:
	set(value):
		effect = value
		emit_changed()
