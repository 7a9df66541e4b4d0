@tool
extends "editing.gd"

const RangeCircles := preload("res://addons/throng/editor/range_circles.gd")
const Shapes := preload("res://addons/throng/editor/shapes.gd")


func test_a_selected_controller_shows_its_radius_and_its_range():
	var values = "position = Vector2(100, 80)\nscale = Vector2(3, 3)\nradius = 20.0\nattack_range = 30.0"
	await open(write_scene("level.tscn", level([node("Robot", "AnimatorController", values)])))
	eq(RangeCircles.circles().size(), 0)
	await select([root.get_node("Robot")])
	var to_scene = Shapes.to_overlay(root).affine_inverse()
	var rims = RangeCircles.circles().keys().map(func(circle): return to_scene * circle[0])
	near(rims, [Vector2(150, 80), Vector2(120, 80)], 0.01)


func test_the_walls_of_a_tile_layer_are_shown_as_they_are_painted():
	var nodes = [node("Walls", "TileMapLayer", 'tile_set = ExtResource("walls")'), node("Throng2D", "Throng2D")]
	var walls = '[ext_resource type="TileSet" path="res://art/walls.tres" id="walls"]\n'
	await open(write_scene("level.tscn", level(nodes), walls))
	var layer = root.get_node("Walls")
	layer.set_cell(Vector2i(4, 4), 0, Vector2i.ZERO)
	var spots = [Vector2(72, 66), Vector2(104, 66)]
	var plain = await colors_at(spots)
	var layers: Array[TileMapLayer] = [layer]
	await edit(root.get_node("Throng2D"), "obstacle_layers", layers)
	var shown = await colors_at(spots)
	check(shown[0] != plain[0], "the wall is tinted")
	eq(shown[1], plain[1])
	layer.set_cell(Vector2i(6, 4), 0, Vector2i.ZERO)
	await frames(2)
	near(root.get_node("Throng2D").raycast_walls(Vector2(90, 70), Vector2(200, 70)), Vector2(96, 70))
