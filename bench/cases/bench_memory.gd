extends "scenes.gd"
## How much the process grows per unit, with the engine's copy of the buffers. Nothing is freed before the end, so that
## no crowd lives in the memory of another.


func bytes_each(count, add):
	var before = resident_bytes()
	add.call()
	await time_frames(5, 0)
	return float(resident_bytes() - before) / count


func bench_memory():
	add_throng(2, false)
	await time_frames(5, 0)
	for size in [["100,000", 100_000], ["1,000,000", 1_000_000]]:
		for sorted in [false, true]:
			var each = await bytes_each(size[1], add_throng.bind(size[1], sorted))
			var title = "memory of %s%s" % [size[0], ", y-sorted" if sorted else ""]
			report_figure(title, each, "bytes each", NAN if sorted else 90.0)
	var engine = await bytes_each(100_000, add_nodes.bind(100_000, false))
	report_figure("memory of 100,000 AnimatedSprite2D nodes", engine, "bytes each")
	var batched = await bytes_each(20_000, add_nodes.bind(20_000, false, true))
	report_figure("memory of 20,000 batched ActiveAnimation nodes", batched, "bytes each")
