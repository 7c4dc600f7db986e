// The rows of an instance's data, which game/model/instancing/draws.py fills.

const int COLOR_ROW = 0, PLACE_ROW = 1, CLOCKS_ROW = 2, LIGHT_ROW = 3, VALUES_ROW = 6, BONES_ROW = 11;

// The light of an instance that has its own: an ambient colour, a diffuse colour and a direction.
vec3 own_light(Vertex v) {
    float facing = max(dot(v.normal, -unit(mat3(view) * draw_data(LIGHT_ROW + 2).xyz)), 0.0);
    return clamp(draw_data(LIGHT_ROW).rgb + facing * draw_data(LIGHT_ROW + 1).rgb, 0.0, 1.0);
}
