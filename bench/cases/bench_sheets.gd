extends ThrongBench
## Loading a packed sheet or a folder, beside Godot's own decoding of the images.

const COUNTS: Array[int] = [2000, 20000]
const FRAMES_A_CLIP: int = 10
const CELL: int = 32
const ALLOWANCE_MS: float = 0.02
const FOLDER: String = "user://bench_sheets/"


func bench_loading() -> void:
	DirAccess.make_dir_recursive_absolute(FOLDER)
	for count: int in COUNTS:
		_save_image(count)
	var formats: Dictionary[String, Callable] = {
		"Aseprite JSON": _json.bind(true), "TexturePacker JSON, half rotated": _json.bind(false), "Sparrow XML": _xml
	}
	var works: Dictionary[String, Callable] = {}
	for count: int in COUNTS:
		works["decode%d" % count] = _decode.bind(FileAccess.get_file_as_bytes(FOLDER + "%d.png" % count))
		for format: String in formats:
			var path: String = FOLDER + format + str(count)
			FileAccess.open(path, FileAccess.WRITE).store_string(formats[format].call(count))
			works[format + str(count)] = func() -> SpriteFrames: return ThrongSheets.load_file(path)
			require(ThrongSheets.load_file(path).get_animation_names().size() * FRAMES_A_CLIP == count, "all is read")
	var times: Dictionary[String, float] = _time_in_turns(works)
	var allowed: float = 2.0 * times["decode2000"] + ALLOWANCE_MS * COUNTS[0]
	for format: String in formats:
		var small: float = times[format + "2000"]
		report_cost("%s: 2,000 frames, beside two decodes and 20 µs a frame" % format, small, allowed, 1.0)
		report_cost("%s: 20,000 frames, beside 2,000" % format, times[format + "20000"], small, 12.0)
	report_cost("Godot decoding the image of 20,000 frames, beside 2,000", times["decode20000"], times["decode2000"])


func bench_folder() -> void:
	for side: int in [32, 128]:
		var folder: String = FOLDER + "frames_%d/" % side
		DirAccess.make_dir_recursive_absolute(folder)
		var paths: PackedStringArray = _save_frames(folder, side)
		require(ThrongSheets.load_file(folder).get_animation_names().size() * FRAMES_A_CLIP == COUNTS[0], "all is read")
		var decode: Callable = func() -> Array: return Array(paths).map(Image.load_from_file)
		var ours: Callable = func() -> SpriteFrames: return ThrongSheets.load_file(folder)
		var times: Dictionary[String, float] = _time_in_turns({"decode": decode, "ours": ours})
		var title: String = "A folder of 2,000 images of %d px, beside Image.load_from_file" % side
		report_cost(title, times["ours"], times["decode"], 2.0)


## Cuts the packed image into a file for each frame.
func _save_frames(folder: String, side: int) -> PackedStringArray:
	_save_image(COUNTS[0])
	var packed: Image = Image.load_from_file(FOLDER + "%d.png" % COUNTS[0])
	var paths: PackedStringArray = []
	for index: int in COUNTS[0]:
		var frame: Image = packed.get_region(Rect2i(_place(index, COUNTS[0]), Vector2i(CELL, CELL)))
		frame.resize(side, side, Image.INTERPOLATE_NEAREST)
		paths.append(folder + _name(index))
		frame.save_png(paths[-1])
	return paths


## The medians. Taking turns, all meet the same machine, and none finds the memory of its own last run still warm.
func _time_in_turns(works: Dictionary[String, Callable]) -> Dictionary[String, float]:
	var samples: Dictionary[String, Array] = {}
	for turn: int in 9:
		for title: String in works:
			var kept: Array = []
			var timing: ThrongTiming = time_call(func() -> void: kept.append(works[title].call()), 1, 0)
			samples.get_or_add(title, []).append(timing.median)
	var medians: Dictionary[String, float] = {}
	for title: String in samples:
		medians[title] = ThrongTiming.new(samples[title]).median
	return medians


func _decode(png: PackedByteArray) -> Image:
	var image: Image = Image.new()
	image.load_png_from_buffer(png)
	return image


## Pixel art: blocks of a few colours, on a clear ground.
func _save_image(count: int) -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	var side: int = _columns(count) * CELL
	var image: Image = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	for index: int in count:
		for block: int in 24:
			var at: Vector2i = _place(index, count) + Vector2i(random.randi() % 22, random.randi() % 24)
			image.fill_rect(Rect2i(at, Vector2i(6, 5)), Color.from_hsv(random.randi() % 16 / 16.0, 0.6, 0.9))
	image.save_png(FOLDER + "%d.png" % count)


func _columns(count: int) -> int:
	return ceili(sqrt(count))


func _place(index: int, count: int) -> Vector2i:
	return Vector2i(index % _columns(count), floori(float(index) / _columns(count))) * CELL


func _name(index: int) -> String:
	return "clip%dx_%d.png" % [floori(float(index) / FRAMES_A_CLIP), index % FRAMES_A_CLIP]


func _json(count: int, tagged: bool) -> String:
	var sheet: Dictionary = {"frames": {}, "meta": {"image": "%d.png" % count, "frameTags": []}}
	for index: int in count:
		var at: Vector2i = _place(index, count)
		var frame: Dictionary = {
			"frame": {"x": at.x, "y": at.y, "w": 28, "h": 30},
			"rotated": not tagged and index % 2 == 1,
			"trimmed": true,
			"spriteSourceSize": {"x": 2, "y": 1, "w": 28, "h": 30},
			"sourceSize": {"w": CELL, "h": CELL},
		}
		frame.merge({"duration": 100} if tagged else {"pivot": {"x": 0.5, "y": 1.0}})
		sheet["frames"]["hero %d.aseprite" % index if tagged else _name(index)] = frame
		if tagged and index % FRAMES_A_CLIP == 0:
			sheet["meta"]["frameTags"].append({"name": "tag%d" % index, "from": index, "to": index + FRAMES_A_CLIP - 1})
	return JSON.stringify(sheet, "\t", false)


func _xml(count: int) -> String:
	var lines: PackedStringArray = ['<TextureAtlas imagePath="%d.png">' % count]
	var size: String = 'width="28" height="30" frameX="-2" frameY="-1" frameWidth="32" frameHeight="32"'
	for index: int in count:
		var at: Vector2i = _place(index, count)
		lines.append('<SubTexture name="%s" x="%d" y="%d" %s/>' % [_name(index), at.x, at.y, size])
	return "\n".join(lines) + "\n</TextureAtlas>"
