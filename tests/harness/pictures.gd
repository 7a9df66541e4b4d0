@tool
extends RefCounted
## Compares images, and saves them where a person can look at them.


static func save(image: Image, title: String) -> String:
	var renderer: String = RenderingServer.get_current_rendering_method()
	var path: String = OS.get_environment("THRONG_PICTURES").path_join("%s.%s.png" % [title, renderer])
	DirAccess.make_dir_recursive_absolute(path.get_base_dir())
	image.save_png(path)
	return path


## How `a` and `b` differ, or "" if they do not. Images that differ are saved under `title`.
static func compare(a: Image, b: Image, tolerance: int, title: String) -> String:
	if a.get_size() != b.get_size():
		return "the sizes differ: %s and %s" % [a.get_size(), b.get_size()]
	var first: PackedByteArray = _bytes(a)
	var second: PackedByteArray = _bytes(b)
	if first == second:
		return ""
	var marks: Image = Image.create_empty(a.get_width(), a.get_height(), false, Image.FORMAT_RGB8)
	var count: int = 0
	var worst: int = 0
	for at: int in range(0, first.size(), 4):
		if first.decode_u32(at) == second.decode_u32(at):
			continue
		var gap: int = 0
		for channel: int in range(at, at + 4):
			gap = maxi(gap, absi(first[channel] - second[channel]))
		if gap > tolerance:
			count += 1
			worst = maxi(worst, gap)
			marks.set_pixel((at >> 2) % a.get_width(), (at >> 2) / a.get_width(), Color.MAGENTA)
	if count == 0:
		return ""
	save(a, title + ".a")
	save(b, title + ".b")
	return "%d pixel(s) differ, by up to %d; see %s" % [count, worst, save(marks, title + ".diff")]


static func _bytes(image: Image) -> PackedByteArray:
	var copy: Image = image.duplicate()
	copy.clear_mipmaps()
	copy.convert(Image.FORMAT_RGBA8)
	return copy.get_data()
