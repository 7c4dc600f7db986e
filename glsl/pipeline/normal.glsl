// The direction that the inverse transpose gives. Cofactors need no division, so a flattened model
// keeps its normals.
vec3 carry_normal(mat3 m, vec3 normal) {
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return cofactors * normal * (dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0);
}
