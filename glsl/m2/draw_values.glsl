// A batch's animated values, from the rows of its draw's data that Tracks.values gives.

vec4 batch_color() { return draw_data(0); }
vec4 batch_weights() { return draw_data(1); }
vec3 batch_light(Vertex v) { return color0.rgb; }

vec2 batch_uv(int n, vec2 uv) {
    return vec3(uv, 1.0) * mat2x3(draw_data(2 + 2 * n).xyz, draw_data(3 + 2 * n).xyz);
}
