// GL_MODULATE_ADD. No row of EGxTexOp has it; rows that users write can.
vec4 GxTexOp_ModAdd(vec4 arg0, vec4 arg1, vec4 arg2, float scale) {
    return (arg0 * arg2 + arg1) * scale;
}
