// Not GL_DECAL: in the row's order, the texture shows where its alpha is low.
vec4 GxTexOp_Decal(vec4 arg0, vec4 arg1, vec4 arg2, float scale) {
    return mix(arg1, arg0, arg2.a) * scale;
}
