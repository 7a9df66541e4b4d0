@tool
@icon("icons/animator_state.svg")
class_name AnimatorState
extends Resource
## One more state for an [AnimatorController], such as a hurt reaction or a freeze.
##
## Add it to [member AnimatorController.states], then ask for it with [method AnimatorController.hold] or
## [method AnimatorController.trigger]. The wanted state of highest [member priority] wins. One named
## [code]idle[/code], [code]move[/code], [code]attack[/code] or [code]death[/code] replaces that built-in state.

## How a state plays its clip.
enum Playback {
	PLAYBACK_CLIP,  ## Loops or not, as the clip says.
	PLAYBACK_LOOP,  ## Loops.
	PLAYBACK_ONCE,  ## Plays once, and stays on the last frame.
	PLAYBACK_FREEZE,  ## Starts no clip: the unit keeps the frame that it had.
}

## Loops or not, as the clip says.
const PLAYBACK_CLIP: Playback = Playback.PLAYBACK_CLIP
## Loops.
const PLAYBACK_LOOP: Playback = Playback.PLAYBACK_LOOP
## Plays once, and stays on the last frame.
const PLAYBACK_ONCE: Playback = Playback.PLAYBACK_ONCE
## Starts no clip: the unit keeps the frame that it had.
const PLAYBACK_FREEZE: Playback = Playback.PLAYBACK_FREEZE

## The name that the state is held, triggered and reported by.
@export var state: StringName = &"":
	set(value):
		state = value
		emit_changed()

## The clip to play, with or without directions. Empty: the clip named like the state.
@export var animation: StringName = &"":
	set(value):
		animation = value
		emit_changed()

## Idle has 0, move 10, attack 20 and death 100. Of two equal states, the one listed first wins.
@export var priority: int = 50:
	set(value):
		priority = value
		emit_changed()

## Whether a baked unit moves in this state, and what [method AnimatorController.can_move] answers.
@export var can_move: bool = true:
	set(value):
		can_move = value
		emit_changed()

## Lower states wait until the clip's current pass has ended.
@export var play_to_end: bool = false:
	set(value):
		play_to_end = value
		emit_changed()

## How the clip is played.
@export var playback: Playback = Playback.PLAYBACK_CLIP:
	set(value):
		playback = value
		emit_changed()


# This class is a script so that scenes can load on other threads. The extension gets its typed arrays here.
static func _list() -> Array[AnimatorState]:
	return []
