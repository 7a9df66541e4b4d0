extends Node2D
## Both ways give a plain SpriteFrames. The robot's is robot.json, dragged on to its `sprite_frames`.

const SHEET: Texture2D = preload("res://art/slime.png")
const CLIPS: Dictionary = {
	"idle": {"first": 0, "count": 4, "fps": 5.0},
	"move": {"first": 6, "count": 6},
}


func _ready() -> void:
	var slime: ActiveAnimation = $FromGrid
	slime.sprite_frames = ThrongSheets.from_grid(SHEET, Vector2i(24, 24), CLIPS)
	slime.play(&"move")
