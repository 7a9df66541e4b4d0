shader_type canvas_item;

#define THRONG_MARGIN 1.0
#include "res://addons/throng/throng.gdshaderinc"

uniform vec4 outline : source_color = vec4(1.0);

// Outlines each unit, and dissolves it as its custom value rises from 0 to 1.
void fragment() {
	vec4 own = THRONG_COLOR;
	float near = THRONG_TEXEL(vec2(1.0, 0.0)).a + THRONG_TEXEL(vec2(-1.0, 0.0)).a;
	near += THRONG_TEXEL(vec2(0.0, 1.0)).a + THRONG_TEXEL(vec2(0.0, -1.0)).a;
	COLOR = own.a > 0.0 ? own : vec4(outline.rgb, outline.a * step(1.0, near));
	float noise = fract(sin(dot(floor(throng_uv * 12.0), vec2(17.3, 41.9))) * 917.7);
	COLOR.a *= step(throng_custom, noise);
}
