extends "../crowds/crowd_case.gd"
## Profiles, and kinds that fight with them. Every clip lasts 24 steps, and `hit` comes after 12.

const FOES := 1 << 1


func with(resource: Resource, values: Dictionary) -> Resource:
	for property: String in values:
		resource.set(property, values[property])
	return resource


func make_effect(effect_name: StringName, values: Dictionary = {}) -> ThrongEffect:
	return with(ThrongEffect.new(), values.merged({"effect": effect_name}))


func make_contact(values: Dictionary = {}) -> ThrongContact:
	return with(ThrongContact.new(), values.merged({"teams": FOES}))


## A kind of radius 2 on a team of its own, which hits the foes.
func shot_kind(contact: Dictionary = {}, values: Dictionary = {}) -> PackedScene:
	var own := {"contact_profile": make_contact(contact), "radius": 2.0, "mass": 0.0, "team": 5}
	return pack(make_controller(values.merged(own)))


func attacker_kind(attack: Dictionary = {}, values: Dictionary = {}) -> PackedScene:
	return pack(make_controller(values.merged({"attack_profile": with(ThrongAttack.new(), attack), "attack_range": 10.0})))


## A unit of this kind at the origin, which engages the foes.
func fighter(own_kind: PackedScene) -> int:
	var id := throng.spawn(own_kind, Vector2.ZERO)
	throng.engage_many([id], FOES)
	return id


func foe(at: Vector2, values: Dictionary = {}) -> int:
	return spawn(at, values.merged({"team": 1, "health": 100.0}))


func fire(own_kind: PackedScene, at: Vector2, velocity: Vector2) -> int:
	return throng.fire_many(own_kind, [at], velocity)[0]


## A list that grows by [source, target, amount] for every hit.
func listen_to_hits() -> Array:
	var heard := []
	var note := func(sources: PackedInt64Array, targets: PackedInt64Array, amounts: PackedFloat32Array) -> void:
		for index: int in sources.size():
			heard.append([sources[index], targets[index], amounts[index]])
	throng.units_hit.connect(note)
	return heard


## Runs steps, and gives the number, from 1, of the step of each hit.
func steps_of_hits(steps: int) -> Array[int]:
	var heard := listen_to_hits()
	var numbers: Array[int] = []
	for number: int in range(1, steps + 1):
		run(1)
		while numbers.size() < heard.size():
			numbers.append(number)
	return numbers
