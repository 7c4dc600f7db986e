// Bones that were posed for this very frame, and that the draw carries in its data.

mat3x4 bone_matrix(uint index) {
    int row = BONES_ROW + 3 * int(index);
    return mat3x4(draw_data(row), draw_data(row + 1), draw_data(row + 2));
}
