// The fragment pipeline: the stages or a Shader, then the specular sum, fog and the alpha test.

in vec4 v_color0, v_color1;
in vec3 v_specular, v_eye;

#if MERGED
flat in vec4 v_material[FRAGMENT_ROWS];
#define material(row) v_material[row]
#elif POOLED
flat in ivec2 v_draw;  // its material's first row, and its slots
uniform samplerBuffer u_pool;
#define material(row) texelFetch(u_pool, v_draw.x + (row))
#else
uniform vec4 u_material[MATERIAL_ROWS];  // the material's values
#define material(row) u_material[row]
#endif

#include "pipeline/frame.glsl"
#include "pipeline/material.glsl"
#include "pipeline/output.frag"
#include "pipeline/probe.frag"

#if MASKS_SAMPLES
// Under multisampling, llvmpipe takes three times as long to compile a shader that has a discard.
int kept_samples = -1;
void drop_fragment() { kept_samples = 0; }
#else
void drop_fragment() { discard; }
#endif

// What a stage's op or a Shader can name.

vec4 color0, color1;
vec3 fragment_fog_color;
$texels

#if SHADER || SURFACES
in vec3 v_position, v_normal, v_eye_normal;
#endif
#include "pipeline/surface.frag"

#if SHADER
vec3 position, normal, eye_position, eye_normal;
struct Shaded { vec3 diffuse; vec3 emissive; float alpha; };
#endif

$stages
$constants
$shader

void main() {
    KEEP_PROBED_PRIMITIVES
    REPORT(REPORT_FRAGMENT, vec4(gl_PrimitiveID >> 16, gl_PrimitiveID & 0xFFFF, gl_FragCoord.z, gl_FrontFacing))
#if COVERAGE_ONLY
    return;  // a probe asks this of every draw, so the rest is not compiled for it
#endif
    // Under multisampling, a colour at a triangle's edge is taken outside it, where it can leave its range.
#if SHADER
    color0 = max(v_color0, 0.0);
#else
    color0 = clamp(v_color0, 0.0, 1.0);
#endif
    color1 = clamp(v_color1, 0.0, 1.0);
    fragment_fog_color = fog_color;
    REPORT(REPORT_LIGHT, vec4(v_light, 1.0))
    REPORT(REPORT_COLOR, color0)
    $sample_stages
#if SHADER && POOLED
    load_constants();
#endif
#if SHADER
    position = v_position;
    normal = unit(v_normal);
    eye_position = v_eye;
    eye_normal = unit(v_eye_normal);
    Shaded shaded = SHADE();
    REPORT(REPORT_DIFFUSE, vec4(shaded.diffuse, shaded.alpha))
    REPORT(REPORT_EMISSIVE, vec4(shaded.emissive, 1.0))
    vec4 color = clamp(color0 * vec4(shaded.diffuse, shaded.alpha) + vec4(shaded.emissive, 0.0), 0.0, 1.0);
#else
    vec4 color = color0;
    $combine_stages
#endif
#if SPECULAR_TERM
    color.rgb = min(color.rgb + max(v_specular, 0.0), 1.0);
#endif
    vec3 fades_to = neutral_grey() + takes_fog_color() * fragment_fog_color;
    float fogged = (1.0 - fog_visibility(abs(v_eye.z))) * is_fogged();
#if FOG
    color.rgb = mix(color.rgb, fades_to, fogged);
#endif
    REPORT(REPORT_FOG, vec4(fades_to, 1.0 - fogged))
    REPORT(REPORT_SOURCE, color)
#if ALPHA_TEST
    // The test is made on alpha as the framebuffer would store it: rounded to a byte.
    if (color.a * 255.0 < alpha_ref() - 0.5) drop_fragment();
#endif
#if MASKS_SAMPLES
    gl_SampleMask[0] = kept_samples;
#endif
    REPORT(REPORT_KEPT, color)
#if SURFACES
    write_surface(color);
#else
    write_fragment(color);
#endif
}
