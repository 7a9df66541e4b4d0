extends Node
## Shows one of the four scenes, with its figures. After `--`, `--demo NAME` chooses the first.

const Figures := preload("figures.gd")
const DEMOS: Array[String] = ["crowd", "survivors", "battle", "towers"]

var scene: Node

@onready var _tabs: Node = %Tabs
@onready var _figures: Figures = %Figures


func _ready() -> void:
	for tab: Button in _tabs.get_children():
		tab.pressed.connect(open.bind(tab.get_index()))
	var arguments: PackedStringArray = OS.get_cmdline_user_args()
	var at: int = arguments.find("--demo")
	var wanted: String = "".join(arguments.slice(at + 1, at + 2)) if at >= 0 else DEMOS[0]
	if wanted not in DEMOS:
		push_error('There is no demo "%s". Follow --demo with one of: %s.' % [wanted, ", ".join(DEMOS)])
	open(maxi(DEMOS.find(wanted), 0))


func _unhandled_key_input(event: InputEvent) -> void:
	var index: int = (event as InputEventKey).physical_keycode - KEY_1
	if event.is_pressed() and not event.is_echo() and index in range(DEMOS.size()):
		open(index)


func open(index: int) -> void:
	if scene:
		remove_child(scene)
		scene.queue_free()
	scene = (load("res://demo/%s/%s.tscn" % [DEMOS[index], DEMOS[index]]) as PackedScene).instantiate()
	add_child(scene)
	_figures.throng = scene.get_node("%Throng")
	for tab: Button in _tabs.get_children():
		tab.set_pressed_no_signal(tab.get_index() == index)
