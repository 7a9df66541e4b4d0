// Draws a Throng2D as it draws with no material. Copy it to start a shader of your own.
shader_type canvas_item;

#include "res://addons/throng/throng.gdshaderinc"

void fragment() {
	COLOR = THRONG_COLOR;
}
