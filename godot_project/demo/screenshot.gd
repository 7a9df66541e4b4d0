extends Node
## Given `-- --screenshot PATH`, lets any scene run for a moment, saves a picture, prints its figures and quits.

const Figures := preload("figures.gd")
const SECONDS: float = 4.0
const SOFTWARE_RENDERERS: Array[String] = ["llvmpipe", "softpipe", "swiftshader", "basic render"]


func _ready() -> void:
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var at: int = arguments.find("--screenshot")
	if at < 0:
		return
	var problem: String = await shoot(get_viewport(), "".join(arguments.slice(at + 1, at + 2)))
	if problem:
		push_error(problem)
	get_tree().quit(1 if problem else 0)


## Gives what went wrong, or nothing.
func shoot(view: Viewport, path: String, seconds: float = SECONDS) -> String:
	if path.get_extension().to_lower() != "png":
		return 'Follow --screenshot with the path of a .png file, not "%s".' % path
	if DisplayServer.get_name() == "headless":
		return "Nothing is drawn with --headless. Leave it out to take a screenshot."
	await RenderingServer.frame_post_draw
	var first_frame: int = Engine.get_process_frames()
	var start: int = Time.get_ticks_msec()
	await get_tree().create_timer(seconds).timeout
	await RenderingServer.frame_post_draw
	var frame_msec: float = float(Time.get_ticks_msec() - start) / (Engine.get_process_frames() - first_frame)
	for throng: Throng2D in view.find_children("*", "Throng2D", true, false):
		print(Figures.describe(throng, frame_msec))
	var adapter: String = RenderingServer.get_video_adapter_name()
	print("Drawn by ", adapter)
	if SOFTWARE_RENDERERS.any(func(known: String) -> bool: return adapter.containsn(known)):
		print("That is a software renderer, so the frame time says nothing about a graphics card's.")
	var saved: Error = view.get_texture().get_image().save_png(path)
	return "" if saved == OK else 'Cannot write "%s". Give a path in a folder that exists.' % path
