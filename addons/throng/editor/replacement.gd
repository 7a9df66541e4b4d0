@tool
# Puts one node in another's place in the edited scene. Swapping them back undoes it.

const Shapes := preload("shapes.gd")


# Copies all that a scene would store, metadata and the script's values included.
static func copy_properties(old: Node, new: Node) -> void:
	new.set_script(old.get_script())
	for property: StringName in _stored(old):
		if not is_same(new.get(property), old.get(property)):
			new.set(property, old.get(property))


static func swap(root: Node, old: Node, new: Node) -> void:
	new.name = old.name
	new.set_display_folded(old.is_displayed_folded())
	_move_connections(old, new)
	if old == root:
		# Only the editor's main node can change a scene's root, and it wants the new one without a parent.
		old.get_parent().remove_child(old)
	old.replace_by(new, true)
	if old == root:
		EditorInterface.get_base_control().get_parent().call(&"set_edited_scene", new)
	for node: Node in Shapes.find(new if root == old else root, "Node"):
		for property: StringName in _stored(node):
			if _holds(node.get(property), old):
				node.set(property, _with(node.get(property), old, new))


static func _stored(node: Node) -> Array[StringName]:
	var names: Array[StringName] = []
	for property: Dictionary in node.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE:
			names.append(property.name)
	return names


# `replace_by` would leave the outgoing connections behind, and drop the bound arguments of the incoming ones.
static func _move_connections(old: Node, new: Node) -> void:
	var connections: Array[Dictionary] = old.get_incoming_connections()
	for own: Dictionary in old.get_signal_list():
		connections.append_array(old.get_signal_connection_list(own.name))
	for connection: Dictionary in connections:
		var source: Signal = connection["signal"]
		var target: Callable = connection.callable
		if connection.flags & CONNECT_PERSIST == 0 or not source.is_connected(target):
			continue
		source.disconnect(target)
		if target.get_object() == old:
			var moved: Callable = Callable(new, target.get_method()).bindv(target.get_bound_arguments())
			var unbound: int = target.get_unbound_arguments_count()
			target = moved.unbind(unbound) if unbound > 0 else moved
		var emitter: Object = new if source.get_object() == old else source.get_object()
		emitter.connect(source.get_name(), target, connection.flags)


static func _holds(value: Variant, node: Node) -> bool:
	if value is Dictionary:
		return _holds(value.keys() + value.values(), node)
	return value.any(is_same.bind(node)) if value is Array else is_same(value, node)


# Gives `value` with `new` in place of `old`. A collection comes back untyped, because one typed with the old class
# would refuse the new node.
static func _with(value: Variant, old: Node, new: Node) -> Variant:
	var swapped: Callable = func(item: Variant) -> Variant: return new if is_same(item, old) else item
	if value is Dictionary:
		var entries: Dictionary = {}
		for key: Variant in value:
			entries[swapped.call(key)] = swapped.call(value[key])
		return entries
	return value.map(swapped) if value is Array else new
