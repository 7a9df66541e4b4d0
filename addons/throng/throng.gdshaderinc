// Lets a canvas_item shader draw a Throng2D. It supplies vertex() and light(); fragment() is yours:
//
//     shader_type canvas_item;
//     #include "res://addons/throng/throng.gdshaderinc"
//
//     void fragment() {
//         COLOR = THRONG_COLOR;
//         COLOR.a *= 1.0 - throng_custom;
//     }
//
// In fragment():
//     THRONG_COLOR          the unit's pixel, with its tint, the modulation and the flash
//     THRONG_TEXEL(offset)  the frame's texel this many pixels away, and nothing outside the frame
//     throng_custom         the unit's custom value
//     throng_uv             0 to 1 across the frame. UV is a place in the atlas
//     throng_tint           the unit's tint times the modulation
//
// Define these before the include:
//     THRONG_MARGIN         pixels of room round each frame, for an outline or a glow
//     THRONG_VERTEX         statements that end vertex(). VERTEX is in pixels from the sprite's anchor
//     THRONG_OWN_LIGHT      leaves light() out

#ifndef THRONG_MARGIN
#define THRONG_MARGIN 0.0
#endif

/** Set by the throng. */
uniform highp sampler2D throng_frames : filter_nearest, repeat_disable;
/** Pixels of room round each frame. */
uniform float throng_margin = THRONG_MARGIN;

varying flat float throng_custom;
varying vec2 throng_uv;
varying flat vec4 throng_tint;
varying flat vec4 throng_flash;
// The frame's corners in the atlas.
varying flat highp vec4 throng_rect;
// Whether the frame has a normal map and a specular map, and the most texels that its mipmaps may merge.
varying flat vec3 throng_maps;
// Turns a normal from the canvas item's axes to the sprite's.
varying flat vec4 throng_turn;

bool throng_has(int bits, int bit) {
	return (bits & bit) != 0;
}

vec2 throng_unit(vec2 axis) {
	return axis / max(length(axis), 1e-20);
}

// The engine turns a normal by the canvas item alone, whose x axis each instance brings in its third column.
vec4 throng_normal_turn(mat4 model, mat4 canvas, bool mirrored, vec2 flip) {
	mat2 sprite = mat2(throng_unit(model[0].xy) * flip.x, throng_unit(model[1].xy) * flip.y);
	bool item_mirrored = (model[0].x * model[1].y < model[0].y * model[1].x) != mirrored;
	vec2 item_x = throng_unit(model[2].xy);
	mat2 item = mat2(item_x, vec2(-item_x.y, item_x.x) * (item_mirrored ? -1.0 : 1.0));
	mat2 view = mat2(throng_unit(canvas[0].xy), throng_unit(canvas[1].xy));
	mat2 turn = view * sprite * inverse(view * item);
	return vec4(turn[0], turn[1]);
}

float throng_inside(vec2 uv, vec4 rect, vec2 pixel) {
	return all(greaterThan(vec4(uv - rect.xy, rect.zw - uv), -0.001 * pixel.xyxy)) ? 1.0 : 0.0;
}

// Scales a gradient so that it picks no mipmap that the frame lacks.
float throng_sharpen(vec2 dx, vec2 dy, vec2 pixel, float most) {
	return min(1.0, most / max(max(length(dx / pixel), length(dy / pixel)), 1e-6));
}

vec4 throng_shade(vec4 texel, vec4 tint, vec4 flash) {
	return vec4(mix(texel.rgb * tint.rgb, flash.rgb, flash.a), texel.a * tint.a);
}

#define THRONG_SLOPE(d) (d(UV) * throng_sharpen(dFdx(UV), dFdy(UV), TEXTURE_PIXEL_SIZE, throng_maps.z))
#define THRONG_SAMPLE(at) textureGrad(TEXTURE, clamp(at, throng_rect.xy, throng_rect.zw), THRONG_SLOPE(dFdx), THRONG_SLOPE(dFdy))
#define THRONG_WITHIN(at) throng_inside(at, throng_rect, TEXTURE_PIXEL_SIZE)
#define THRONG_TEXEL(offset) (THRONG_SAMPLE(UV + (offset) * TEXTURE_PIXEL_SIZE) * THRONG_WITHIN(UV + (offset) * TEXTURE_PIXEL_SIZE))
#define THRONG_COLOR throng_shade(THRONG_SAMPLE(UV) * (throng_margin > 0.0 ? THRONG_WITHIN(UV) : 1.0), throng_tint, throng_flash)

void vertex() {
	// The frame's number comes in two parts, because the Compatibility renderer keeps half floats.
	int frame = int(INSTANCE_CUSTOM.x + 0.5) + 1024 * int(INSTANCE_CUSTOM.y + 0.5);
	int flags = int(INSTANCE_CUSTOM.z + 0.5);
	ivec2 row = ivec2((frame & 255) * 4, frame >> 8);
	vec4 source = texelFetch(throng_frames, row, 0);
	vec4 trimmed = texelFetch(throng_frames, row + ivec2(1, 0), 0);
	vec4 size_and_pivot = texelFetch(throng_frames, row + ivec2(2, 0), 0);
	vec4 traits = texelFetch(throng_frames, row + ivec2(3, 0), 0);
	vec2 size = size_and_pivot.xy;
	bool has_pivot = traits.w > 0.5;

	vec2 within = UV * trimmed.zw + (UV * 2.0 - 1.0) * (trimmed.z > 0.0 ? throng_margin : 0.0);
	vec2 flip = vec2(throng_has(flags, 1) ? -1.0 : 1.0, throng_has(flags, 2) ? -1.0 : 1.0);
	vec2 axis = has_pivot ? size_and_pivot.zw : size * 0.5;
	vec2 corner = (has_pivot || throng_has(flags, 4) ? vec2(0.0) : axis) - mix(size - axis, axis, step(0.0, flip));
	if (throng_has(flags, 32)) {
		corner = floor(corner + vec2(throng_has(flags, 64) ? 1.0 : 0.5, throng_has(flags, 128) ? 1.0 : 0.5));
	}
	VERTEX = corner + mix(size - trimmed.xy - within, trimmed.xy + within, step(0.0, flip));
	UV = (source.xy + within * source.zw / max(trimmed.zw, 1e-6)) * TEXTURE_PIXEL_SIZE;

	throng_custom = INSTANCE_CUSTOM.w;
	throng_uv = (trimmed.xy + within) / max(size, 1e-6);
	throng_flash = throng_has(flags, 8) ? CUSTOM0 : vec4(0.0);
	throng_rect = vec4(source.xy, source.xy + source.zw) * TEXTURE_PIXEL_SIZE.xyxy;
	throng_maps = traits.xyz;
	throng_turn = traits.x > 0.5 ? throng_normal_turn(MODEL_MATRIX, CANVAS_MATRIX, throng_has(flags, 16), flip) : vec4(0.0);
#ifdef THRONG_VERTEX
	THRONG_VERTEX;
#endif
	throng_tint = COLOR;
}

#ifndef THRONG_OWN_LIGHT
// The engine's own lighting, but chosen frame by frame: one atlas holds sheets with and without normal maps.
void light() {
	vec3 reflected = COLOR.rgb;
	if (throng_maps.x > 0.5) {
		vec3 normal = normalize(vec3(mat2(throng_turn.xy, throng_turn.zw) * NORMAL.xy, NORMAL.z));
		float facing = max(dot(normal, LIGHT_DIRECTION), 0.0);
		reflected *= facing;
		if (throng_maps.y > 0.5) {
			float power = exp2(15.0 * SPECULAR_SHININESS.a - 1.0);
			float glint = pow(max(dot(normal, normalize(LIGHT_DIRECTION + vec3(0.0, 0.0, 1.0))), 0.0), power);
			reflected += SPECULAR_SHININESS.rgb * glint * (power + 8.0) / (8.0 * PI * max(4.0 * normal.z * facing, 0.75));
		}
	}
	LIGHT = vec4(reflected * LIGHT_COLOR.rgb * (LIGHT_IS_DIRECTIONAL ? 1.0 : LIGHT_ENERGY), LIGHT_COLOR.a);
}
#endif
