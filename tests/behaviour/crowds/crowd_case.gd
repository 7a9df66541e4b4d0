extends ThrongTest
## A throng that steps by hand, and kinds to fill it with.

const STEP := 1.0 / 60.0

var throng: Throng2D
var kind: PackedScene


func before_each() -> void:
	throng = add_throng()
	kind = pack(make_controller())


func add_throng() -> Throng2D:
	var made := Throng2D.new()
	made.process_callback = Throng2D.PROCESS_MANUAL
	add_child(made)
	return made


## Every clip has four frames at 10 fps.
func make_art(clips: Array = ["idle", "move", "attack", "death"]) -> SpriteFrames:
	var art := SpriteFrames.new()
	var image := Image.create(8, 8, false, Image.FORMAT_RGBA8)
	image.fill(Color.WHITE)
	var texture := ImageTexture.create_from_image(image)
	art.remove_animation(&"default")
	for clip: StringName in clips:
		art.add_animation(clip)
		art.set_animation_speed(clip, 10.0)
		for frame: int in 4:
			art.add_frame(clip, texture)
	return art


## Its attack has the event `hit` on the third frame.
func make_controller(values: Dictionary = {}, art: SpriteFrames = make_art()) -> AnimatorController:
	var controller := AnimatorController.new()
	controller.name = "Unit"
	for property: String in values:
		controller.set(property, values[property])
	var hit := AnimatorEvent.new()
	hit.animation = &"attack"
	hit.frame = 2
	hit.event = &"hit"
	var body := add_layer(controller, "Body", art)
	if art.has_animation(&"attack"):
		body.frame_events = [hit]
	return controller


func add_layer(controller: AnimatorController, layer_name: String, art: SpriteFrames) -> ActiveAnimation:
	var layer := ActiveAnimation.new()
	layer.name = layer_name
	layer.sprite_frames = art
	controller.add_child(layer)
	layer.owner = controller
	return layer


func make_state(state_name: StringName, values: Dictionary = {}) -> Array[AnimatorState]:
	var state := AnimatorState.new()
	state.state = state_name
	for property: String in values:
		state.set(property, values[property])
	return [state]


func pack(root: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	return scene


func spawn(at: Vector2, values: Dictionary = {}) -> int:
	var id := throng.spawn(kind, at)
	for field: String in values:
		throng.call("set_unit_" + field, id, values[field])
	return id


func scatter(count: int, area: Rect2, random_seed: int = 1) -> PackedVector2Array:
	var random := RandomNumberGenerator.new()
	random.seed = random_seed
	var spots := PackedVector2Array()
	for index: int in count:
		spots.append(area.position + area.size * Vector2(random.randf(), random.randf()))
	return spots


func add_marker(at: Vector2, marker_name: String = "Marker") -> Node2D:
	var marker := Node2D.new()
	marker.name = marker_name
	marker.position = at
	add_child(marker)
	return marker


func run(steps: int) -> void:
	for step: int in steps:
		throng.advance(STEP)


## A list that grows by every id that `destinations_reached` reports.
func arrivals() -> Array[int]:
	var arrived: Array[int] = []
	throng.destinations_reached.connect(func(ids: PackedInt64Array) -> void: arrived.append_array(Array(ids)))
	return arrived
