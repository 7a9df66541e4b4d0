extends ThrongTest


func read(title):
	return Performance.get_custom_monitor("Throng/" + title)


func test_the_monitors_sum_the_throngs_in_the_tree():
	var art = SpriteFrames.new()
	var image = Image.create_empty(4, 4, false, Image.FORMAT_RGBA8)
	image.fill(Color.WHITE)
	art.add_frame("default", ImageTexture.create_from_image(image))
	var throngs = [Throng2D.new(), Throng2D.new()]
	for index in 2:
		add_child(throngs[index])
		var places = PackedVector2Array()
		places.resize(3000 + index)
		throngs[index].spawn_many(art, places)
	await frames(2)
	eq([read("Units"), read("Drawn"), read("Batches")], [6001, 6001, 2])
	near(read("Step (ms)"), (throngs[0].get_stats().step_usec + throngs[1].get_stats().step_usec) / 1000.0)
	remove_child(throngs[0])
	eq(read("Units"), 3001)
	for throng in throngs:
		throng.free()
	eq([read("Units"), read("Drawn"), read("Step (ms)")], [0, 0, 0])
