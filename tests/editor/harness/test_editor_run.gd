@tool
extends ThrongTest


func test_the_editor_is_real_and_can_be_pictured():
	check(Engine.is_editor_hint())
	var image = await capture(EditorInterface.get_base_control().get_viewport())
	eq(image.get_size(), get_window().size)
	save_picture(image, "editor")


func test_no_text_is_laid_out_on_a_worker():
	EditorInterface.get_script_editor().goto_help("class_name:Node2D")
	await frames(3)
	var labels = get_tree().root.find_children("*", "RichTextLabel", true, false)
	check(labels.any(func(label): return label.get_parent().get_class() == "EditorHelp"), "a help page is open")
	eq(labels.filter(func(label): return label.threaded), [])
	EditorInterface.set_main_screen_editor("2D")
