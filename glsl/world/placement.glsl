// What every draw of a placed model reads from its data.

#include "world/rows.glsl"

vec4 place;  // what the transform's float32 translation leaves out, and then the frame of the sequence

void begin_vertex() {
    place = draw_data(PLACE_ROW);
    nudge = place.xyz;
}

vec4 batch_color() { return draw_data(COLOR_ROW); }

#if PAINTED
vec4 batch_weights() { return draw_data(PAINT_ROW); }

vec2 batch_uv(int n, vec2 uv) {
    return vec3(uv, 1.0) * mat2x3(draw_data(PAINT_ROW + 1 + 2 * n).xyz, draw_data(PAINT_ROW + 2 + 2 * n).xyz);
}
#else
vec4 batch_weights() { return vec4(1.0); }

vec2 batch_uv(int n, vec2 uv) { return uv; }
#endif

vec3 batch_light(Vertex v) {
#if OWN_LIGHT
    return own_light(v);
#else
    return color0.rgb;
#endif
}
