#if !HAS_BONE_MATRIX
uniform samplerBuffer u_bones;  // four rows a bone

// A bone's first three rows. A Shader can define this in place of the draw's bones.
mat3x4 bone_matrix(uint index) {
    int row = int(index) * 4;
    return mat3x4(texelFetch(u_bones, row), texelFetch(u_bones, row + 1), texelFetch(u_bones, row + 2));
}
#endif

void apply_skin() {
    // Stored weights can add up to 254, which would pull the vertex towards the origin.
    float total = dot(a_blend_weight, vec4(1.0));
    if (total == 0.0) return;
    vec4 weight = a_blend_weight / total;
    uvec4 index = a_blend_indices * uvec4(greaterThan(weight, vec4(0.0)));  // any index goes with a weight of 0
    // Most vertices follow one bone or two, and the loop skips the lookups of the rest.
    mat3x4 rows = mat3x4(0.0);
    do {
        rows += weight.x * bone_matrix(index.x);
        weight = vec4(weight.yzw, 0.0), index = index.yzwx;
    } while (weight.x + weight.y + weight.z > 0.0);
    position = vec4(position, 1.0) * rows;
    normal = carry_normal(transpose(mat3(rows)), normal);
}
