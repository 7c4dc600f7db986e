// What every batch does with a vertex. The source before this file defines batch_color, batch_weights,
// batch_uv and batch_light; material_values.glsl shows how.

#include "m2/vertex.glsl"

void end_vertex(Vertex v) {
    weights = batch_weights();
    edge_fade = 1.0;
    find_coordinates(v);
    M2_VERTEX_SHADER;
    if (is_lit()) color0.rgb = batch_light(v);
    if (M2_TINTED) color0.rgb *= batch_color().rgb;
    color0.a *= batch_color().a * edge_fade;
}
