uniform samplerBuffer u_bones;  // four rows a bone

mat3x4 bone(uint index, float weight) {
    int row = weight > 0.0 ? int(index) * 4 : 0;  // files leave any index beside a weight of 0
    return weight * mat3x4(texelFetch(u_bones, row), texelFetch(u_bones, row + 1), texelFetch(u_bones, row + 2));
}

void skin(inout vec4 position, inout vec3 normal) {
    // Stored weights can add up to 254, which would pull the vertex towards the origin.
    float total = dot(a_blend_weight, vec4(1.0));
    if (total == 0.0) return;
    vec4 weight = a_blend_weight / total;
    uvec4 index = a_blend_indices;
    mat3x4 blended = bone(index.x, weight.x) + bone(index.y, weight.y)
                   + bone(index.z, weight.z) + bone(index.w, weight.w);
    position.xyz = position * blended;
    normal = carry_normal(normal, mat3(blended));
}
