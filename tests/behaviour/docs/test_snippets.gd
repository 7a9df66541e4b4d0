extends ThrongTest
## Runs the code in the README and the manual. A snippet is a whole script, a script's members, or one function's body.
## It is put on a level that has a throng with units, and each of its functions is called.

const SLIME = "res://examples/states/moody_slime.tscn"


func before_each():
	DirAccess.make_dir_recursive_absolute("user://mods/orc")
	DirAccess.copy_absolute(repo_path("godot_project/examples/sheets/robot.json"), "user://mods/orc/orc.json")
	DirAccess.copy_absolute(repo_path("godot_project/art/robot.png"), "user://mods/orc/robot.png")


func test_every_script_runs_with_no_error():
	var count = 0
	for page in _pages():
		for snippet in _blocks(page, "gdscript").filter(func(code): return not code.begins_with("extends Throng")):
			await _run(snippet)
			eq(take_errors(), [], "%s: %s" % [page, snippet.left(60)])
			count += 1
	check(count >= 12, "%d snippets" % count)


func test_every_shader_can_draw_a_throng():
	for page in _pages():
		for snippet in _blocks(page, "glsl"):
			var throng = Throng2D.new()
			throng.material = ShaderMaterial.new()
			throng.material.shader = Shader.new()
			throng.material.shader.code = snippet
			add_child(throng)
			throng.spawn(load(SLIME), Vector2.ONE)
			await frames(2)
			eq(take_errors(), [], page)


func test_every_link_leads_to_a_file_and_a_heading():
	for page in _pages():
		for link in RegEx.create_from_string("\\]\\(([^):#]*)#?([^):]*)\\)").search_all(_text(page)):
			var target = page.get_base_dir().path_join(link.get_string(1)) if link.get_string(1) else page
			check(FileAccess.file_exists(repo_path(target)), "%s: %s" % [page, target])
			if link.get_string(2):
				check(link.get_string(2) in _anchors(target), "%s: %s" % [page, link.get_string()])


func _pages():
	var names = Array(DirAccess.get_files_at(repo_path("docs")))
	return ["README.md"] + names.map(func(file): return "docs/" + file)


func _text(page):
	return FileAccess.get_file_as_string(repo_path(page))


func _blocks(page, language):
	var found = RegEx.create_from_string("(?s)```%s\\n(.*?)```" % language).search_all(_text(page))
	return found.map(func(block): return block.get_string(1))


func _anchors(page):
	var headings = RegEx.create_from_string("(?m)^#+ (.*)$").search_all(_text(page))
	return headings.map(func(heading): return heading.get_string(1).to_lower().replace(" ", "-").replace("'", ""))


func _run(snippet):
	var source = snippet.replace("res://slime.tscn", SLIME)
	if not "func " in source:
		source = "func body():\n" + source.indent("\t")
	var script = GDScript.new()
	script.source_code = source if source.begins_with("extends") else "extends Node2D\n" + source
	if not eq(script.reload(), OK, snippet):
		return
	var level = script.new()
	var throng = Throng2D.new()
	throng.name = "Throng2D"
	level.add_child(throng)
	var hero = load(SLIME).instantiate()
	throng.add_child(hero)
	var body = CharacterBody2D.new()
	level.add_child(body)
	level.set("slime", load(SLIME))
	level.set("player", body)
	add_child(level)
	var values = {
		"Throng2D": throng,
		"AnimatorController": hero,
		"ActiveAnimation": hero.get_child(0),
		"CharacterBody2D": body,
		TYPE_VECTOR2: Vector2.ONE,
		TYPE_RECT2: Rect2(50, 50, 20, 20),
		TYPE_FLOAT: 0.1,
		TYPE_COLOR: Color.WHITE,
		TYPE_DICTIONARY: {},
		TYPE_PACKED_FLOAT32_ARRAY: PackedFloat32Array([1.0, 1.0]),
		TYPE_STRING_NAME: &"hit",
		TYPE_PACKED_VECTOR2_ARRAY: PackedVector2Array([Vector2.ONE]),
		TYPE_PACKED_INT64_ARRAY: throng.spawn_many(load(SLIME), [Vector2.ZERO, Vector2.ONE]),
	}
	for method in script.get_script_method_list():
		if method.name != "_ready" and not method.name.begins_with("@"):
			var arguments = method.args.map(func(argument): return values.get(argument.class_name, values.get(argument.type)))
			if ClassDB.is_parent_class(method["return"].class_name, "Node"):
				level.add_child(level.callv(method.name, arguments))
			else:
				level.callv(method.name, arguments)
	await frames(60)
	level.free()
