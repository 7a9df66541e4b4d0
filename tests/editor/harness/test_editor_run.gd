@tool
extends ThrongTest


func test_the_editor_is_real_and_can_be_pictured():
	check(Engine.is_editor_hint())
	var image = await capture(EditorInterface.get_base_control().get_viewport())
	eq(image.get_size(), get_window().size)
	save_picture(image, "editor")
