// The fixed-function vertex pipeline. Matrices arrive row by row, so a vector stands on their left.

$attributes

uniform mat4 u_view;
uniform mat4 u_projection;
uniform vec4 u_clip_plane;

invariant gl_Position;  // every variant of this shader must cover the same pixels
out vec4 v_color0;
out vec4 v_color1;
out vec3 v_specular;
out float v_eye_z;

struct Vertex {
    vec4 object;
    vec4 world;
    vec4 eye;
    vec3 normal;  // in eye space
};

#if MERGED
#include "pipeline/merged.vert"
#else
uniform vec4 u_material[MATERIAL_ROWS];
#define material(row) u_material[row]
#if INSTANCED
in mat4 a_transform;
#define transform() a_transform
#else
uniform mat4 u_transform;
#define transform() u_transform
#endif
#endif

#include "pipeline/normal.glsl"
#include "pipeline/texgen.glsl"
#if SKINNED
#include "pipeline/skin.glsl"
#endif
#if LIT
#include "pipeline/light.glsl"
#endif

$stages

void main() {
    Vertex v;
    v.object = vec4(a_position, 1.0);
    vec3 normal = a_normal;
#if SKINNED
    skin(v.object, normal);
#endif
    mat4 model = transform();
    v.world = v.object * model;
    v.eye = v.world * u_view;
    v.normal = unit(carry_normal(normal, mat3(model) * mat3(u_view)));
    gl_Position = v.eye * u_projection;
#if CLIPPED
    gl_ClipDistance[0] = dot(v.world, u_clip_plane);
#endif

    vec4 color = a_color.bgra * material(COLOR);
    vec3 highlights = a_color1.bgr;
#if LIT
    light(v, color.rgb, highlights);
#endif
    v_color0 = clamp(color, 0.0, 1.0);
    v_color1 = a_color1.bgra;
    v_specular = clamp(highlights * material(SPECULAR).rgb, 0.0, 1.0);
    v_eye_z = v.eye.z;
    $each_stage
#if MERGED
    hand_on_material();
#endif
}
