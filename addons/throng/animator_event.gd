@tool
@icon("icons/animator_event.svg")
class_name AnimatorEvent
extends Resource
## A named moment in a clip, such as a footstep or the frame on which a sword lands.
##
## Add it to [member ActiveAnimation.frame_events]. It is reported by [signal ActiveAnimation.frame_event] and
## [signal Throng2D.frame_events_reached] whenever a step reaches or passes its frame, in either direction.

## The clip. [code]attack[/code] also stands for its directional clips, such as [code]attack_left[/code].
@export var animation: StringName = &"":
	set(value):
		animation = value
		emit_changed()

## The frame within the clip, from 0.
@export_range(0, 100, 1, "or_greater") var frame: int = 0:
	set(value):
		frame = value
		emit_changed()

## The name that the signals carry.
@export var event: StringName = &"":
	set(value):
		event = value
		emit_changed()


# This class is a script so that scenes can load on other threads. The extension gets its typed arrays here.
static func _list() -> Array[AnimatorEvent]:
	return []
