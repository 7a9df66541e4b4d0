extends "scenes.gd"
## What a moving crowd costs with a window, where uploads are real. It is out of sight, so that nothing is rasterised.

const RENDERED := true
const COUNT := 100_000
const FRAMES := 30


## Uploads 12 floats a unit each frame, and does nothing else.
class BareUpload:
	extends Node

	var multimesh: MultiMesh = MultiMesh.new()
	var floats: PackedFloat32Array = []

	func _init() -> void:
		multimesh.use_custom_data = true
		multimesh.instance_count = COUNT
		multimesh.custom_aabb = AABB(Vector3.ONE * -1e6, Vector3.ONE * 2e6)
		floats.resize(12 * COUNT)
		floats.fill(1.0)

	func _process(_delta: float) -> void:
		multimesh.buffer = floats


## Each cost is a whole frame less an empty one, which on a software driver is mostly clearing the window.
func bench_uploaded_out_of_sight():
	add_child(Node.new())
	add_child(BareUpload.new())
	var throngs = [add_throng(COUNT, false), add_throng(COUNT, true)]
	for throng in throngs:
		throng.cull_offscreen = false
		throng.position.x = -10_000
	get_window().size = Vector2i(64, 64)
	var times = await time_children(FRAMES, 5)
	throngs.map(require_uploads.bind(COUNT, 5 * FRAMES))
	var target = 0.45 if RenderingServer.get_current_rendering_method() == "gl_compatibility" else 0.75
	var bare = times[1] - times[0]
	report_cost("100,000 moving with a window, against a bare upload", times[2] - times[0], bare, target)
	report_cost("100,000 moving with a window, y-sorted, against a bare upload", times[3] - times[0], bare)
