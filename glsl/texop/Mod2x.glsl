// The row's scale doubles the product, so a mid-grey texel changes nothing.
vec4 GxTexOp_Mod2x(vec4 arg0, vec4 arg1, float scale) {
    return arg0 * arg1 * scale;
}
