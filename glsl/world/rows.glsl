// The rows of a placed model's data, which renderer/world/draw_data.py fills.

const int COLOR_ROW = 0, PLACE_ROW = 1, CLOCKS_ROW = 2, LIGHT_ROW = 3, PAINT_ROW = 6, BONES_ROW = 11;

// The light of a placement that has its own: an ambient colour, a diffuse colour and a direction.
vec3 own_light(Vertex v) {
    float facing = max(dot(v.normal, -unit(mat3(view) * draw_data(LIGHT_ROW + 2).xyz)), 0.0);
    return clamp(draw_data(LIGHT_ROW).rgb + facing * draw_data(LIGHT_ROW + 1).rgb, 0.0, 1.0);
}
