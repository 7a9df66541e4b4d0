@tool
extends Node
# The editor's tools. The extension's plugin makes this node its child, and passes the viewport's calls on to it.

const AreaHandles := preload("area_handles.gd")
const Converter := preload("converter.gd")
const ConvertMenu := preload("convert_menu.gd")
const FolderMenu := preload("folder_menu.gd")
const FramesPanel := preload("frames_panel.gd")
const Outlines := preload("outlines.gd")
const Picker := preload("picker.gd")
const RangeCircles := preload("range_circles.gd")
const Refresher := preload("refresher.gd")
const SheetMenu := preload("sheet_menu.gd")

var _plugin: EditorPlugin
var _picker: Picker = Picker.new()
var _outlines: Outlines
var _circles: RangeCircles
var _handles: AreaHandles
var _converter: Converter
var _menu: ConvertMenu
var _folder_menu: FolderMenu = FolderMenu.new()
var _sheet_menu: SheetMenu = SheetMenu.new()


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	_outlines = Outlines.new(plugin)
	_circles = RangeCircles.new(plugin)
	_handles = AreaHandles.new(plugin)
	_converter = Converter.new(plugin.get_undo_redo())
	_menu = ConvertMenu.new(_converter)
	var refresher: Refresher = Refresher.new(plugin.get_undo_redo())
	for child: Node in [_picker, _outlines, _circles, _converter, FramesPanel.new(), refresher]:
		add_child(child)


func _enter_tree() -> void:
	_plugin.set_force_draw_over_forwarding_enabled()
	_plugin.add_tool_menu_item(Converter.ACTION, _converter.convert_selection)
	_plugin.add_context_menu_plugin(EditorContextMenuPlugin.CONTEXT_SLOT_SCENE_TREE, _menu)
	_plugin.add_context_menu_plugin(EditorContextMenuPlugin.CONTEXT_SLOT_FILESYSTEM, _folder_menu)
	_plugin.add_context_menu_plugin(EditorContextMenuPlugin.CONTEXT_SLOT_FILESYSTEM, _sheet_menu)


func _exit_tree() -> void:
	_plugin.remove_context_menu_plugin(_sheet_menu)
	_plugin.remove_context_menu_plugin(_folder_menu)
	_plugin.remove_context_menu_plugin(_menu)
	_plugin.remove_tool_menu_item(Converter.ACTION)


func draw_over(overlay: Control) -> void:
	_picker.overlay = overlay
	_outlines.draw(overlay)
	_circles.draw(overlay)
	_handles.draw(overlay)


func take_input(event: InputEvent) -> bool:
	return _handles.take_input(event)
