// The dome's vertex colours. Rows 0 to 5 of the draw's data are the rings' colours, from the zenith down, and the
// fourth number of row 0 is the strength of dawn or dusk. A vertex's tc0 is its ring and how it faces the sun.

#include "sky/project.vert"

void end_vertex(Vertex v) {
    int ring = int(tc0.x);
    float sunward = tc0.y, highlight = ring >= 1 && ring <= 4 ? draw_data(0).w : 0.0;
    vec3 own = draw_data(ring).rgb;
    vec3 dimmed = mix(own, draw_data(1).rgb, highlight);
    color0.rgb = sunward >= 0.0
        ? mix(own, dimmed, (1.0 - sunward) * highlight)
        : mix(dimmed, mix(dimmed, draw_data(0).rgb, 0.7 * highlight), -sunward * highlight);
    gl_Position = sky_to_clip(mat3(view) * position);
}
