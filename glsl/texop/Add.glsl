vec4 GxTexOp_Add(vec4 arg0, vec4 arg1, float scale) {
    return (arg0 + arg1) * scale;
}
