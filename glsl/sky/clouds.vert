// Rows 0 to 2 of the draw's data are the clouds' base, shade and sunlit colours; row 0 ends with the cover. Row 3 is
// the sun's place over the picture, in its texels, and how fast the picture drifts.

#include "sky/project.vert"

flat out vec4 cloud_base;
flat out vec3 cloud_shade, cloud_sunlit;
out vec3 to_sun;

void end_vertex(Vertex v) {
    cloud_base = draw_data(0), cloud_shade = draw_data(1).rgb, cloud_sunlit = draw_data(2).rgb;
    vec4 sun = draw_data(3);
    to_sun = normalize(sun.xyz - vec3(128.0 * tc0, 0.0));
    coord0.x += cycle_phase(sun.w);
    gl_Position = sky_to_clip(mat3(view) * position);
}
