// GLSL ES 3.00 has no samplerBuffer. A table's rows are the texels of an RGBA32F texture of any width.
vec4 buffer_row(sampler2D table, int row) {
    int width = textureSize(table, 0).x;
    return texelFetch(table, ivec2(row % width, row / width), 0);
}
