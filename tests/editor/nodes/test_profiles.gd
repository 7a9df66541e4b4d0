@tool
extends "editing.gd"


func test_a_profile_that_would_do_nothing_gets_a_warning_that_goes_with_the_fix():
	await open(write_scene("profiles.tscn", level([node("Archer", "AnimatorController")])))
	var archer = root.get_node("Archer")
	archer.attack_profile = ThrongAttack.new()
	archer.attack_profile.projectile = load("res://art/fireball.tscn")
	archer.contact_profile = ThrongContact.new()
	var warnings = ["never uses its Attack Profile", "has no contact, so it hits no one", "can hit no one"]
	var text = await warning_of(archer)
	eq(warnings.filter(func(warning): return warning in text), warnings)

	archer.attack_range = 50.0
	archer.attack_profile.projectile = load("res://demo/towers/frost_bolt.tscn")
	archer.contact_profile.teams = 2
	await frames(3)
	text = await warning_of(archer)
	eq(warnings.filter(func(warning): return warning in text), [])

	await select([archer])
	for profile in [["attack_profile", "ThrongAttack"], ["contact_profile", "ThrongContact"]]:
		var picker = find(row_of(archer, profile[0]), "EditorResourcePicker")[0]
		eq([picker.base_type, picker.edited_resource], [profile[1], archer.get(profile[0])])
