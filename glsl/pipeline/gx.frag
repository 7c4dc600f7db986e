// The fixed-function fragment pipeline: stages, specular sum, fog, alpha test.

in vec4 v_color0;
in vec4 v_color1;
in vec3 v_specular;
in float v_eye_z;

#if MERGED
#include "pipeline/merged.frag"
#else
uniform vec4 u_material[MATERIAL_ROWS];
#define material(row) u_material[row]
out vec4 o_color;
void store(vec4 color) { o_color = color; }
#endif

#if FOG
#include "pipeline/fog.glsl"
#endif

vec4 color0, color1, texel0, texel1, texel2, texel3;  // what any stage's op can name

$stages

void main() {
    color0 = v_color0;
    color1 = v_color1;
    vec4 color = color0;
    $each_stage
#if SPECULAR_TERM
    color.rgb = min(color.rgb + v_specular, 1.0);
#endif
#if FOG
    color.rgb = fog(color.rgb, abs(v_eye_z), material(FOG_COLOR));
#endif
#if ALPHA_TEST
    // The test is made on alpha as the framebuffer would store it: rounded to a byte.
    if (color.a * 255.0 < material(OUTPUT).x - 0.5) discard;
#endif
    store(color);
}
