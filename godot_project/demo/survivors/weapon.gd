extends Node2D
## What the weapons share. Each is a child of the player, and grows with her level.

@export var throng: Throng2D

## At 0 it is put away.
var level: int = 1
