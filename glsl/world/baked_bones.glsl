// Bones from a table of frames. renderer/world/baking.py has the table's layout.
// `pose_rows` is the rows of one frame of the sequence, and the row at which the chains start.

mat3x4 baked_rows(int row) {
    return mat3x4(texelFetch(poses, row), texelFetch(poses, row + 1), texelFetch(poses, row + 2));
}

mat3x4 between_frames(int first_row, int frame_rows, float frame) {
    int row = first_row + int(frame) * frame_rows;
    mat3x4 before = baked_rows(row);
    return before + fract(frame) * (baked_rows(row + frame_rows) - before);
}

#if CHAINED
#include "world/bone_flags.glsl"

mat3x4 baked_bone(int bone) {
    ivec2 chain = ivec2(texelFetch(poses, int(pose_rows.y) + bone).xy);
    vec4 global_frames = draw_data(CLOCKS_ROW);
    mat4 pose = mat4(1.0);
    do {  // every chain has a link, and a software rasteriser would run a for loop's body once more
        ivec4 link = ivec4(texelFetch(poses, chain.x++));
        float frame = link.y == 0 ? place.w : global_frames[max(link.y - 1, 0)];
        mat4 factor = mat4(transpose(between_frames(link.z, link.w, frame)));
        pose = link.x == 0 ? pose * factor : with_flags(pose, link.x, mat3(factor), factor[3].xyz);
    } while (--chain.y > 0);
    return mat3x4(transpose(pose));
}
#else
mat3x4 baked_bone(int bone) { return between_frames(3 * bone, int(pose_rows.x), place.w); }
#endif

mat3x4 bone_matrix(uint index) {
#if PALETTE
    return baked_bone(int(texelFetch(palette, int(index)).x));
#else
    return baked_bone(int(index));
#endif
}
