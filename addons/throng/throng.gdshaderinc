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
//
// All other names are private. Locals begin with an underscore, because Godot refuses one that has the name of a
// uniform declared before it. The layout of instances is described in rust/core/src/render/instance.rs.

#ifndef THRONG_MARGIN
#define THRONG_MARGIN 0.0
#endif

// An instance may hold four sprites, so in a batch vertex() must transform each by itself. That takes a render mode,
// which cannot stand here, as Godot refuses a shader that names one twice. So before a throng first draws with a shader,
// it makes this true and adds the mode, in the renderer's copy of the code.
const bool THRONG_TRANSFORMS = false;

/** Set by the throng. */
uniform highp sampler2D throng_frames : filter_nearest, repeat_disable;
/** Set by the throng. */
uniform highp sampler2D throng_templates : filter_nearest, repeat_disable;
/** Pixels of room round each frame. */
uniform float throng_margin = THRONG_MARGIN;

// Some GPUs leave a shader only seven varyings, so all that fragment() and light() need is packed into four.
// throng_uv, then the angles of the two axes that turn a normal from the canvas item's space to the sprite's.
varying highp vec4 throng_uv_and_turn;
varying flat vec4 throng_modulation;
// The frame's corners in its texture, in pixels.
varying flat highp vec4 throng_rect;
// The bits of throng_custom; the flash color as four half floats; and has normal + 2 * has specular + 4 * mipmap step.
varying flat highp uvec4 throng_packed;

// The frame table.

struct ThrongFrame {
	// Its corner and size in its texture, in pixels.
	vec4 source;
	// The corner and size of the part of the untrimmed frame that it covers.
	vec4 trimmed;
	vec2 size;
	vec2 pivot;
	bool has_pivot;
	bool has_normal;
	bool has_specular;
	// The most texels across that its mipmaps may merge.
	float mipmap_step;
};

ThrongFrame throng_read_frame(int _frame) {
	ivec2 _at = ivec2((_frame & 255) * 8, _frame >> 8);
	vec4 _source = texelFetch(throng_frames, _at, 0);
	vec4 _trimmed = texelFetch(throng_frames, _at + ivec2(1, 0), 0);
	vec4 _size = texelFetch(throng_frames, _at + ivec2(2, 0), 0);
	vec4 _traits = texelFetch(throng_frames, _at + ivec2(3, 0), 0);
	int _flags = int(_traits.w + 0.5);
	// The table holds half floats. A frame with a measure that they cannot hold also has what rounding has lost.
	if ((_flags & 2) != 0) {
		_source += texelFetch(throng_frames, _at + ivec2(4, 0), 0);
		_trimmed += texelFetch(throng_frames, _at + ivec2(5, 0), 0);
		_size += texelFetch(throng_frames, _at + ivec2(6, 0), 0);
	}
	return ThrongFrame(_source, _trimmed, _size.xy, _size.zw, (_flags & 1) != 0, _traits.x > 0.5, _traits.y > 0.5, _traits.z);
}

// Instances.

const int THRONG_FLIP_V = 1;
const int THRONG_CENTERED = 2;
const int THRONG_HALF_X = 4;
const int THRONG_HALF_Y = 8;
const int THRONG_FLIP_H = 16;
const int THRONG_FLASH = 32;
const int THRONG_COLORED = 64;
// A first lane of at least this marks an instance with a single sprite.
const int THRONG_HEAD = 29696;
// The slot of the one quad of the wide layouts.
const int THRONG_WIDE = 4;

struct ThrongSprite {
	// From the frame's pixels to the canvas. All zero where there is no sprite to draw.
	mat2 basis;
	vec2 origin;
	vec4 color;
	float custom;
	int frame;
	int flags;
};

bool throng_has(int _flags, int _flag) {
	return (_flags & _flag) != 0;
}

// The whole number in a lane of the custom data. It is negative for an empty lane.
int throng_lane(float _lane) {
	return int(floatBitsToUint(abs(_lane)) >> 13u) - 113 * 1024;
}

uint throng_template_word(ivec2 _record, int _word) {
	uvec4 _bytes = uvec4(texelFetch(throng_templates, _record + ivec2(_word, 0), 0) * 255.0 + 0.5);
	return _bytes.x | (_bytes.y << 8u) | (_bytes.z << 16u) | (_bytes.w << 24u);
}

vec2 throng_template_pair(ivec2 _record, int _word) {
	return uintBitsToFloat(uvec2(throng_template_word(_record, _word), throng_template_word(_record, _word + 1)));
}

// One sprite of a group. `_item` is the canvas item's basis.
ThrongSprite throng_group_sprite(mat4 _model, vec4 _lanes, int _slot, mat2 _item, int _first_block) {
	vec4 _pick = vec4(equal(ivec4(_slot), ivec4(0, 1, 2, 3)));
	float _lane = dot(_lanes, _pick);
	int _code = max(throng_lane(_lane), 0);
	int _block = _first_block + (_code >> 5);
	ivec2 _record = ivec2((_block & 31) * 24 + (_lane < 0.0 ? 12 : 0), _block >> 5);
	int _header = int(throng_template_word(_record, 0));
	int _flags = (_header >> 20) & ((_code & 1) == 1 ? 127 : 127 - THRONG_FLASH);
	vec4 _color = vec4(1.0);
	float _custom = 0.0;
	if (throng_has(_flags, THRONG_COLORED)) {
		_color = vec4(throng_template_pair(_record, 7), throng_template_pair(_record, 9));
		_custom = uintBitsToFloat(throng_template_word(_record, 11));
	}
	mat2 _basis = _item * mat2(throng_template_pair(_record, 3), throng_template_pair(_record, 5));
	vec2 _origin = (_model * vec4(_pick.xyz, 1.0)).xy + _item * throng_template_pair(_record, 1);
	int _frame = (_header & 1048575) + ((_code >> 1) & 15);
	return ThrongSprite(_basis * (_lane == 0.0 ? 0.0 : 1.0), _origin, _color, _custom, _frame, _flags);
}

// The one sprite of a single or of a wide instance.
ThrongSprite throng_single_sprite(mat4 _model, vec4 _lanes, int _slot, mat2 _item) {
	int _head = throng_lane(_lanes.x) - THRONG_HEAD;
	int _frame = ((_head & 63) << 14) + throng_lane(_lanes.y);
	int _flags = (_head >> 6) + (_lanes.x < 0.0 ? THRONG_FLIP_H : 0) + (_lanes.y < 0.0 ? THRONG_FLASH : 0);
	mat2 _basis = mat2(_model[0].xy, _model[1].xy);
	vec4 _color = vec4(1.0);
	if (_slot != THRONG_WIDE) {
		// The engine has multiplied every column by the item's basis, those that hold no vector too.
		mat2 _undo = inverse(_item);
		vec2 _x = _undo * _model[0].xy;
		vec2 _k_and_red = _undo * _model[1].xy;
		_basis = mat2(_model[0].xy, _item * vec2(-_x.y, _x.x) * _k_and_red.x) * (_slot == 0 ? 1.0 : 0.0);
		_color = vec4(_k_and_red.y, _undo * _model[2].xy, _lanes.z);
	}
	return ThrongSprite(_basis, _model[3].xy, _color, _lanes.w, _frame, _flags);
}

// Normal maps.

vec2 throng_normalized(vec2 _axis) {
	return _axis / max(length(_axis), 1e-20);
}

mat2 throng_unit_axes(mat2 _basis) {
	return mat2(throng_normalized(_basis[0]), throng_normalized(_basis[1]));
}

// The engine turns a normal by the canvas item alone. This gives the angles of the axes that turn it on to the sprite's.
vec2 throng_normal_turn(mat2 _sprite, mat2 _item, mat4 _canvas) {
	mat2 _view = throng_unit_axes(mat2(_canvas[0].xy, _canvas[1].xy));
	mat2 _turn = _view * throng_unit_axes(_sprite) * inverse(_view * throng_unit_axes(_item));
	return vec2(atan(_turn[0].y, _turn[0].x), atan(_turn[1].y, _turn[1].x));
}

// Vertices.

// A corner of a sprite's quad, in pixels from its anchor. `_within` is in pixels from the trimmed frame's corner.
vec2 throng_corner(ThrongFrame _frame, int _flags, vec2 _flipped, vec2 _within, bool _snap) {
	vec2 _axis = _frame.has_pivot ? _frame.pivot : _frame.size * 0.5;
	vec2 _anchor = _frame.has_pivot || throng_has(_flags, THRONG_CENTERED) ? vec2(0.0) : _axis;
	vec2 _corner = _anchor - mix(_axis, _frame.size - _axis, _flipped);
	if (_snap) {
		vec2 _half = vec2(throng_has(_flags, THRONG_HALF_X) ? 0.5 : 0.0, throng_has(_flags, THRONG_HALF_Y) ? 0.5 : 0.0);
		_corner = floor(_corner + _half + 0.5);
	}
	return _corner + mix(_frame.trimmed.xy + _within, _frame.size - _frame.trimmed.xy - _within, _flipped);
}

void vertex() {
	ivec2 _mesh = ivec2(UV * 0.5 + 0.25);
	int _slot = _mesh.x & 7;
	mat2 _item = mat2(CUSTOM1.xy, CUSTOM1.zw);
	ThrongSprite _sprite;
	ThrongFrame _frame;
	vec2 _flipped = vec2(0.0);
	vec2 _uv;
	if (INSTANCE_CUSTOM.x == 0.0) {
		// The engine draws an ordinary rectangle, as for a node that is not batched. Its frame is its whole texture.
		_slot = THRONG_WIDE;
		_sprite = ThrongSprite(mat2(MODEL_MATRIX[0].xy, MODEL_MATRIX[1].xy), MODEL_MATRIX[3].xy, vec4(1.0), 0.0, 0, 0);
		vec4 _whole = vec4(vec2(0.0), round(1.0 / TEXTURE_PIXEL_SIZE));
		_frame = ThrongFrame(_whole, _whole, _whole.zw, vec2(0.0), false, false, false, 16384.0);
		int _corner = VERTEX_ID % 6;
		_uv = vec2(bvec2(_corner == 2 || _corner == 3 || _corner == 5, _corner == 1 || _corner == 2 || _corner == 5));
	} else {
		if (throng_lane(INSTANCE_CUSTOM.x) >= THRONG_HEAD) {
			_sprite = throng_single_sprite(MODEL_MATRIX, INSTANCE_CUSTOM, _slot, _item);
		} else {
			_sprite = throng_group_sprite(MODEL_MATRIX, INSTANCE_CUSTOM, _slot, _item, _mesh.y);
		}
		_frame = throng_read_frame(_sprite.frame);
		_flipped = vec2(bvec2(throng_has(_sprite.flags, THRONG_FLIP_H), throng_has(_sprite.flags, THRONG_FLIP_V)));
		vec2 _quad = UV - 2.0 * vec2(_mesh);
		vec2 _within = _quad * _frame.trimmed.zw + (_quad * 2.0 - 1.0) * (_frame.trimmed.z > 0.0 ? throng_margin : 0.0);
		_uv = (_frame.trimmed.xy + _within) / max(_frame.size, 1e-6);
		VERTEX = throng_corner(_frame, _sprite.flags, _flipped, _within, _mesh.x >= 8);
		UV = (_frame.source.xy + _within * _frame.source.zw / max(_frame.trimmed.zw, 1e-6)) * TEXTURE_PIXEL_SIZE;
		COLOR *= _sprite.color;
	}
	float _custom = _sprite.custom;
#ifdef THRONG_VERTEX
	// The game's statements see the built-ins as they would be with one sprite to an instance.
	mat4 _model = mat4(vec4(_sprite.basis[0], 0.0, 0.0), vec4(_sprite.basis[1], 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), vec4(_sprite.origin, 0.0, 1.0));
	vec4 _data = vec4(float(_sprite.frame & 1023), float(_sprite.frame >> 10), _flipped.x + 2.0 * _flipped.y, _sprite.custom);
	int _instance = _slot == THRONG_WIDE ? INSTANCE_ID : 4 * INSTANCE_ID + _slot;
	int _vertex = VERTEX_ID & 3;
#define MODEL_MATRIX _model
#define INSTANCE_CUSTOM _data
#define INSTANCE_ID _instance
#define VERTEX_ID _vertex
#define throng_custom _custom
#define throng_uv _uv
	THRONG_VERTEX;
#undef MODEL_MATRIX
#undef INSTANCE_CUSTOM
#undef INSTANCE_ID
#undef VERTEX_ID
#undef throng_custom
#undef throng_uv
#endif
	if (THRONG_TRANSFORMS || _sprite.basis[0] == vec2(0.0)) {
		VERTEX = _sprite.origin + _sprite.basis * VERTEX;
	}

	vec2 _flip = 1.0 - 2.0 * _flipped;
	mat2 _flipped_basis = mat2(_sprite.basis[0] * _flip.x, _sprite.basis[1] * _flip.y);
	vec4 _flash = throng_has(_sprite.flags, THRONG_FLASH) ? CUSTOM0 : vec4(0.0);
	uint _maps = (_frame.has_normal ? 1u : 0u) + (_frame.has_specular ? 2u : 0u) + 4u * uint(_frame.mipmap_step + 0.5);
	throng_uv_and_turn = vec4(_uv, _frame.has_normal ? throng_normal_turn(_flipped_basis, _item, CANVAS_MATRIX) : vec2(0.0));
	throng_modulation = COLOR;
	throng_rect = vec4(_frame.source.xy, _frame.source.xy + _frame.source.zw);
	throng_packed = uvec4(floatBitsToUint(_custom), packHalf2x16(_flash.rg), packHalf2x16(_flash.ba), _maps);
}

// Fragments.

// Keeps a sample half a texel inside the frame, so that no filter reaches its neighbors.
vec2 throng_clamp(vec2 _uv, vec4 _rect, vec2 _pixel) {
	return clamp(_uv, (floor(_rect.xy) + 0.5) * _pixel, (ceil(_rect.zw) - 0.5) * _pixel);
}

float throng_inside(vec2 _uv, vec4 _rect, vec2 _pixel) {
	return all(greaterThan(vec4(_uv - _rect.xy * _pixel, _rect.zw * _pixel - _uv), -0.001 * _pixel.xyxy)) ? 1.0 : 0.0;
}

// The factor that keeps a gradient from picking a mipmap that the frame lacks.
float throng_gradient_limit(vec2 _dx, vec2 _dy, vec2 _pixel, uint _maps) {
	return min(1.0, float(_maps >> 2u) / max(max(length(_dx / _pixel), length(_dy / _pixel)), 1e-6));
}

vec4 throng_flashed(vec4 _color, uvec4 _packed) {
	vec4 _flash = vec4(unpackHalf2x16(_packed.y), unpackHalf2x16(_packed.z));
	return vec4(mix(_color.rgb, _flash.rgb, _flash.a), _color.a);
}

#define throng_custom uintBitsToFloat(throng_packed.x)
#define throng_uv throng_uv_and_turn.xy
#define throng_tint throng_modulation

#define THRONG_GRADIENT(d) (d(UV) * throng_gradient_limit(dFdx(UV), dFdy(UV), TEXTURE_PIXEL_SIZE, throng_packed.w))
#define THRONG_SAMPLE(at) textureGrad(TEXTURE, throng_clamp(at, throng_rect, TEXTURE_PIXEL_SIZE), THRONG_GRADIENT(dFdx), THRONG_GRADIENT(dFdy))
#define THRONG_WITHIN(at) throng_inside(at, throng_rect, TEXTURE_PIXEL_SIZE)
#define THRONG_TEXEL(offset) (THRONG_SAMPLE(UV + (offset) * TEXTURE_PIXEL_SIZE) * THRONG_WITHIN(UV + (offset) * TEXTURE_PIXEL_SIZE))
#define THRONG_COLOR throng_flashed(THRONG_SAMPLE(UV) * (throng_margin > 0.0 ? THRONG_WITHIN(UV) : 1.0) * throng_modulation, throng_packed)

#ifndef THRONG_OWN_LIGHT
// The engine's own lighting, but chosen frame by frame: one texture holds sheets with and without normal maps.
void light() {
	vec3 _reflected = COLOR.rgb;
	if ((throng_packed.w & 1u) != 0u) {
		vec2 _cos = cos(throng_uv_and_turn.zw);
		vec2 _sin = sin(throng_uv_and_turn.zw);
		vec3 _normal = normalize(vec3(dot(_cos, NORMAL.xy), dot(_sin, NORMAL.xy), NORMAL.z));
		float _facing = max(dot(_normal, LIGHT_DIRECTION), 0.0);
		_reflected *= _facing;
		if ((throng_packed.w & 2u) != 0u) {
			float _power = exp2(15.0 * SPECULAR_SHININESS.a - 1.0);
			float _glint = pow(max(dot(_normal, normalize(LIGHT_DIRECTION + vec3(0.0, 0.0, 1.0))), 0.0), _power);
			_reflected += SPECULAR_SHININESS.rgb * _glint * (_power + 8.0) / (8.0 * PI * max(4.0 * _normal.z * _facing, 0.75));
		}
	}
	LIGHT = vec4(_reflected * LIGHT_COLOR.rgb * (LIGHT_IS_DIRECTIONAL ? 1.0 : LIGHT_ENERGY), LIGHT_COLOR.a);
}
#endif
