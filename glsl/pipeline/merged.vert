// Many draws in one: each vertex names its draw and its material, which are looked up in tables.

in ivec2 a_draw;
uniform samplerBuffer u_transforms;
uniform samplerBuffer u_materials;
flat out vec4 v_material[FRAGMENT_ROWS];

#define material(row) texelFetch(u_materials, a_draw.y * MATERIAL_ROWS + (row))

mat4 transform() {
    int row = a_draw.x * 4;
    return mat4(texelFetch(u_transforms, row), texelFetch(u_transforms, row + 1),
                texelFetch(u_transforms, row + 2), texelFetch(u_transforms, row + 3));
}

void hand_on_material() {
    for (int row = 0; row < FRAGMENT_ROWS; row++) v_material[row] = material(row);
}
