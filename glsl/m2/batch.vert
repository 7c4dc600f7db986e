// What every batch does with a vertex. The source before this file defines batch_color, batch_weights,
// batch_uv and batch_light; draw_values.glsl shows how.

#include "m2/vertex.glsl"

void end_vertex(Vertex v) {
    weights = batch_weights();
    edge_fade = 1.0;
    M2_VERTEX_SHADER(v);
    if (is_lit()) color0.rgb = batch_light(v);
#if M2_TINTED
    color0.rgb *= batch_color().rgb;
#endif
    color0.a *= batch_color().a * edge_fade;
}
