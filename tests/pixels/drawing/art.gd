extends RefCounted
## Makes images for the drawing tests.


static func filled(size, color):
	var image = Image.create_empty(size.x, size.y, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return image


## Opaque, and different under every flip and turn.
static func pattern(size, hue = 0.0):
	var image = filled(size, Color.BLACK)
	for y in size.y:
		for x in size.x:
			image.set_pixel(x, y, Color.from_hsv(hue + 0.2 * x / size.x, 0.4 + 0.6 * y / size.y, 0.9))
	image.fill_rect(Rect2i(1, 1, size.x / 2, 2), Color.WHITE)
	image.fill_rect(Rect2i(1, 1, 2, size.y * 2 / 3), Color.BLACK)
	return image


static func texture(image):
	return ImageTexture.create_from_image(image)


static func part(atlas, region, margin = Rect2()):
	var cut = AtlasTexture.new()
	cut.atlas = atlas
	cut.region = region
	cut.margin = margin
	return cut


static func frames_of(textures):
	var art = SpriteFrames.new()
	for frame in textures:
		art.add_frame(&"default", frame)
	return art


static func patterned(size = Vector2i(12, 16), hue = 0.0, count = 1):
	return frames_of(range(count).map(func(frame): return texture(pattern(size, hue + 0.31 * frame))))


static func solid(color, size = Vector2i(16, 16)):
	return frames_of([texture(filled(size, color))])


static func sprite(color, place, size = Vector2i(16, 16)):
	var node = Sprite2D.new()
	node.texture = texture(filled(size, color))
	node.position = place
	return node


## A dome's normals.
static func dome(size):
	var image = filled(size, Color.BLACK)
	for y in size.y:
		for x in size.x:
			var slope = (Vector2(x + 0.5, y + 0.5) / Vector2(size) - Vector2(0.5, 0.5)) * 1.3
			image.set_pixel(x, y, Color(0.5 + slope.x / 2.0, 0.5 - slope.y / 2.0, 1.0))
	return image


static func bumpy(image):
	var maps = CanvasTexture.new()
	maps.diffuse_texture = texture(image)
	maps.normal_texture = texture(dome(image.get_size()))
	return maps


static func light(place, size, height = 0.0, color = Color.WHITE):
	var lamp = PointLight2D.new()
	lamp.texture = texture(filled(Vector2i(size, size), Color.WHITE))
	lamp.position = place
	lamp.height = height
	lamp.color = color
	return lamp


static func material(code):
	var made = ShaderMaterial.new()
	made.shader = Shader.new()
	made.shader.code = "shader_type canvas_item;\n" + code
	return made
