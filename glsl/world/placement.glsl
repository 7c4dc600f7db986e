// What every draw of a placed model reads from its data. renderer/world/draw_data.py has the same rows.

const int COLOR_ROW = 0, PLACE_ROW = 1, CLOCKS_ROW = 2, LIGHT_ROW = 3, PAINT_ROW = 6, BONES_ROW = 11;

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
    float facing = max(dot(v.normal, -unit(mat3(view) * draw_data(LIGHT_ROW + 2).xyz)), 0.0);
    return clamp(draw_data(LIGHT_ROW).rgb + facing * draw_data(LIGHT_ROW + 1).rgb, 0.0, 1.0);
#else
    return color0.rgb;
#endif
}
