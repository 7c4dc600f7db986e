vec4 GxTexOp_PassThru(vec4 arg0, float scale) {
    return arg0 * scale;
}
