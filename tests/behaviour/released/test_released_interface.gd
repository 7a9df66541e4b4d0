extends ThrongTest
## A program written against version 0.1 keeps working. Members and optional arguments may be added.

const Interface = preload("res://fixtures/released/interface.gd")


func test_every_released_member_is_unchanged():
	var released = Array(FileAccess.get_file_as_string("res://fixtures/released/interface.txt").split("\n", false))
	var current = Interface.describe(true)
	if not OS.is_debug_build():
		# A release build of the engine knows no method's arguments.
		var without_arguments = func(line): return line.get_slice("(", 0) if " func " in line else line
		released = released.map(without_arguments)
		current = current.map(without_arguments)
	check(released.size() > 250, "the list was read")
	for line in released:
		check(line in current, "gone or changed: " + line)


func test_a_shader_that_uses_every_released_name_of_the_include_compiles():
	var shader = load("res://fixtures/released/include_names.gdshader")
	var uniforms = shader.get_shader_uniform_list().map(func(uniform): return [uniform.name, uniform.type])
	check(["compiled", TYPE_FLOAT] in uniforms, "it compiles")
	check(["throng_margin", TYPE_FLOAT] in uniforms)


func test_the_released_shader_and_include_keep_their_paths():
	check(load("res://addons/throng/throng.gdshader") is Shader)
	check(load("res://addons/throng/throng.gdshaderinc") is ShaderInclude)
