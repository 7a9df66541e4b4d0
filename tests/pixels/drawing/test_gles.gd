extends ThrongTest
## GLES without float-linear textures, as on iOS and Mali, turns textures of floats into half floats. Mesa can act so.


func test_frames_far_into_a_page_are_exact_without_float_linear_textures():
	if not eq(OS.get_name(), "Linux", "this test needs Mesa"):
		return
	var game = get_script().resource_path.get_base_dir().path_join("half_float_game.gd")
	var command = ["MESA_EXTENSION_OVERRIDE=-GL_OES_texture_float_linear", "timeout", "150", OS.get_executable_path()]
	command += ["--path", ProjectSettings.globalize_path("res://"), "--rendering-driver", "opengl3_es"]
	command += ["--rendering-method", "gl_compatibility", "--audio-driver", "Dummy", "--script", game]
	var output = []
	eq(OS.execute("env", command, output, true), 0, output[0])
	check("driver opengl3_es, 0 pixels differ" in output[0], output[0])
