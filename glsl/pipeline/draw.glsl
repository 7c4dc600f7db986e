// Where a vertex finds its draw's transform, data and material. Transforms are stored row by row.

#if MERGED
// Many draws in one: each vertex names its draw and its material.
in ivec2 a_draw;
uniform samplerBuffer u_materials;
#define draw_number() a_draw.x
#define material(row) texelFetch(u_materials, a_draw.y * MATERIAL_ROWS + (row))
#else
#if INDIRECT_BY_BASE_INSTANCE
#define draw_number() (gl_BaseInstanceARB + gl_InstanceID)
#elif INDIRECT
in int a_draw_number;  // an instanced attribute, which starts at the command's base instance
#define draw_number() a_draw_number
#else
uniform int u_first_draw;  // the number of the first instance's draw, in u_transforms and u_data
#define draw_number() (u_first_draw + gl_InstanceID)
#endif

#if POOLED
uniform samplerBuffer u_draws, u_pool;
ivec3 pooled;  // the draw's row of u_draws: its material's first row, its slots and its mesh's first vertex
flat out ivec2 v_draw;
#define material(row) texelFetch(u_pool, pooled.x + (row))
#else
uniform vec4 u_material[MATERIAL_ROWS];  // the material's values
#define material(row) u_material[row]
#endif
#endif

#if MERGED || POOLED || INSTANCED
uniform samplerBuffer u_transforms;  // the four rows of each draw's transform
uniform samplerBuffer u_data;        // u_data_rows rows of each draw's data
uniform int u_data_rows;

mat4 draw_transform() {
    int row = draw_number() * 4;
    return transpose(mat4(texelFetch(u_transforms, row), texelFetch(u_transforms, row + 1),
                          texelFetch(u_transforms, row + 2), texelFetch(u_transforms, row + 3)));
}

vec4 draw_data(int row) {
    bool given = row < u_data_rows;
    vec4 value = texelFetch(u_data, given ? draw_number() * u_data_rows + row : 0);
    return given ? value : vec4(0.0);
}
#else
uniform mat4 u_transform;  // from object space to world space. Unlike `view`, it is sent row by row.

mat4 draw_transform() { return transpose(u_transform); }
#endif
