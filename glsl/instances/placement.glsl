// What every batch of a placed model reads from its draw's data.

#include "instances/rows.glsl"

vec4 place;  // the low digits of the transform's translation, and then the baked frame of the sequence

#define reads_values (is_plain == 0.0 && has_values > 0.0)

void begin_vertex() {
    place = draw_data(PLACE_ROW);
    nudge = place.xyz;
    skinned = posing != AT_REST;
}

vec4 batch_color() { return draw_data(COLOR_ROW); }

vec4 batch_weights() { return reads_values ? draw_data(VALUES_ROW) : vec4(1.0); }

vec2 batch_uv(int n, vec2 uv) {
    if (!reads_values) return uv;
    return vec3(uv, 1.0) * mat2x3(draw_data(VALUES_ROW + 1 + 2 * n).xyz, draw_data(VALUES_ROW + 2 + 2 * n).xyz);
}

vec3 batch_light(Vertex v) { return has_own_light > 0.0 ? own_light(v) : color0.rgb; }
