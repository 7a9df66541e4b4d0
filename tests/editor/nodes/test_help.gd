@tool
extends "editing.gd"

const CLASSES = ["ActiveAnimation", "AnimatorController", "Throng2D", "ThrongSheets", "ThrongSpawner2D"]


func help_of(type):
	EditorInterface.get_script_editor().goto_help("class_name:" + type)
	await frames(3)
	var pages = find(EditorInterface.get_script_editor(), "EditorHelp").filter(func(page): return page.visible)
	return find(pages[0], "RichTextLabel")[0].get_parsed_text()


func test_every_class_and_member_has_help_with_sound_markup():
	for script in ["animator_state", "animator_event", "throng_attack", "throng_contact", "throng_effect"]:
		EditorInterface.get_script_editor().update_docs_from_script(load("res://addons/throng/%s.gd" % script))
	var broken = RegEx.create_from_string(
		r"\[/?(br|code|b|i|url|member|method|signal|param)\b|\[[A-Z]\w+\]|`|\*\*|&\w+;"
	)
	var typed_array = RegEx.create_from_string(r"Array\[\w+\]")
	for type in CLASSES + ["AnimatorState", "AnimatorEvent", "ThrongAttack", "ThrongContact", "ThrongEffect"]:
		var text = await help_of(type)
		check(type in text and text.length() > 400, text)
		var lines = text.split("\n", false)
		for index in lines.size():
			check("currently no description" not in lines[index], "%s: %s" % [type, lines[index - 1]])
			check(broken.search(typed_array.sub(lines[index], "", true)) == null, "%s: %s" % [type, lines[index]])
		check("PhantomVar" not in text and "Gd <" not in text, type + " shows Rust's types")
		if type in CLASSES:
			for method in ClassDB.class_get_method_list(type, true):
				eq(text.contains(method.name + "("), not method.name.begins_with("_"), "%s.%s" % [type, method.name])
			for member in ClassDB.class_get_signal_list(type, true) + ClassDB.class_get_property_list(type, true):
				check(member.get("usage", 0) & PROPERTY_USAGE_GROUP or member.name in text, type + "." + member.name)
		if type == "AnimatorController":
			await screenshot("editor_help")
	EditorInterface.set_main_screen_editor("2D")


func test_only_calls_that_change_nothing_are_const():
	var is_const = {}
	for method in ClassDB.class_get_method_list("Throng2D", true):
		is_const[method.name] = method.flags & METHOD_FLAG_CONST != 0
	for method in ["spawn", "despawn_many", "clear", "damage_many", "chase_many", "load_state", "flash", "play"]:
		eq(is_const[method], false, method)
	for method in ["get_units", "has_unit", "query_circle", "filter_units", "save_state"]:
		eq(is_const[method], true, method)


func listed(dialog, words):
	var found = []
	for word in words:
		var search = find(dialog, "LineEdit").filter(func(box): return box.is_visible_in_tree())[0]
		search.text = word
		search.text_changed.emit(word)
		await frames(8)
		var item = find(dialog, "Tree").back().get_root()
		while item:
			if word in item.get_text(0) and item.get_text(0) not in found:
				found.append(item.get_text(0))
			item = item.get_next_in_tree()
	dialog.hide()
	found.erase("ThrongTest")
	found.sort()
	return found


func test_the_create_dialog_lists_nothing_internal():
	await open(write_scene("create.tscn", level([])))
	await select([root])
	await press(KEY_MASK_CTRL | KEY_A)
	var dialog = find(editor_part("SceneTreeDock"), "CreateDialog")[0]
	var found = await listed(dialog, ["Throng", "Animator", "ActiveAn"])
	eq(found, ["ActiveAnimation", "AnimatorController", "Throng2D", "ThrongSpawner2D"])
