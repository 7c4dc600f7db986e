// The vertex pipeline: skinning, transform, light and texture coordinates. A Shader's hooks run inside it.

$attributes

invariant gl_Position;  // every variant of this shader must cover the same pixels
out vec4 v_color0, v_color1;
out vec3 v_specular, v_eye;
#if SHADER || SURFACES
out vec3 v_position, v_normal, v_eye_normal;
#endif
#if SURFACES
flat out int v_draw_number;
#endif
#if PROBE
out vec3 v_light;
#endif
#if MERGED
flat out vec4 v_material[FRAGMENT_ROWS];
#endif
uniform vec4 u_clip_plane;
uniform vec3 u_anchor;      // a round point near the camera
uniform vec4 u_anchor_eye;  // u_anchor in eye space. A renderer that sets neither gets the origin.

struct Vertex {
    vec4 object;
    vec4 world;
    vec4 eye;
    vec3 normal;  // in eye space
};

// What the hooks can read and change.

int vertex_number;  // its place in its mesh
vec3 position, normal;
vec4 color0, color1, vertex_color, material_color;
vec2 tc0, tc1, tc2, tc3;
mat4 transform;
bool skinned = true;  // begin_vertex can leave a mesh with bones at rest
vec3 nudge;  // added to the translation, for the digits that a float has no room for far from the origin
$coords

#include "pipeline/frame.glsl"
#include "pipeline/draw.glsl"
#include "pipeline/material.glsl"
#include "pipeline/normal.glsl"
#include "pipeline/texgen.glsl"
#include "pipeline/light.glsl"

$stages
$constants
$shader

#if SKINNED
#include "pipeline/skin.glsl"
#endif

void main() {
#if POOLED
    pooled = ivec3(texelFetch(u_draws, draw_number()));
    v_draw = pooled.xy;
    vertex_number = gl_VertexID - pooled.z;
#else
    vertex_number = gl_VertexID;
#endif
#if SHADER && POOLED
    load_constants();
#endif
    position = a_position;
    normal = a_normal;
    color0 = a_color.bgra;
    color1 = a_color1.bgra;
    tc0 = a_tc;
    tc1 = a_tc1;
    tc2 = a_tc2;
    tc3 = a_tc3;
    transform = draw_transform();
    nudge = vec3(0.0);
    material_color = material(ROW_COLOR);
#if HAS_BEGIN_VERTEX
    begin_vertex();
#endif
#if SKINNED
    if (skinned) apply_skin();
#endif

    Vertex v;
    v.object = vec4(position, 1.0);
    v.world = transform * v.object;
    // Measured from the anchor, all the numbers are small, so nothing jitters far from the origin.
    vec3 from_anchor = mat3(transform) * position + (transform[3].xyz - u_anchor * v.world.w + nudge);
    v.eye = mat3x4(view) * from_anchor + (u_anchor_eye.w == 0.0 ? view[3] : u_anchor_eye) * v.world.w;
    v.normal = unit(carry_normal(mat3(view) * mat3(transform), normal));
    gl_Position = projection * v.eye;
#if CLIPPED
    gl_ClipDistance[0] = dot(v.world, u_clip_plane);
#endif

    // The vertex colour is both the ambient and the diffuse material.
    vertex_color = color0;
    color0 *= material_color;
#if LIT
    if (is_lit()) color0.rgb = material_emissive() + color0.rgb * lighting(v);
#endif
    color0 = clamp(color0, 0.0, 1.0);
    v_specular = clamp((color1.rgb + light_highlights) * material_specular(), 0.0, 1.0);
    $make_coords
#if HAS_END_VERTEX
    end_vertex(v);
#endif

    $pass_coords
    v_color0 = color0;
    v_color1 = color1;
    v_eye = v.eye.xyz;
#if SURFACES
    v_draw_number = draw_number();
#endif
#if SHADER || SURFACES
    v_position = v.world.xyz;
    v_normal = unit(carry_normal(mat3(transform), normal));
    v_eye_normal = v.normal;
#endif
#if PROBE
    v_light = is_lit() ? lighting(v) : vec3(1.0);
#endif
#if MERGED
    for (int row = 0; row < FRAGMENT_ROWS; row++) v_material[row] = material(row);
#endif
}
