@tool
extends RefCounted
## Has the editor lay out its help pages and its log on the main thread.
##
## Godot does that on workers, which read the text server's table with no lock while the main thread grows it. Opening
## pages as quickly as a test does can then crash the editor.


static func enforce(tree: SceneTree) -> void:
	tree.node_added.connect(_unthread)
	for label: Node in tree.root.find_children("*", "RichTextLabel", true, false):
		_unthread(label)


static func _unthread(node: Node) -> void:
	if node is RichTextLabel:
		node.threaded = false
