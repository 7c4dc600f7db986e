// Where a placed model's bones come from, as `posing` says. game/model/instancing/baking.py has the layout of
// `poses`. `pose_rows` is the rows of one frame of the sequence, and the row at which the chains start.

#include "instances/bone_flags.glsl"

mat3x4 baked_rows(int row) { return mat3x4(poses_row(row), poses_row(row + 1), poses_row(row + 2)); }

mat3x4 between_frames(int first_row, int frame_rows, float frame) {
    int row = first_row + int(frame) * frame_rows;
    mat3x4 before = baked_rows(row);
    return before + fract(frame) * (baked_rows(row + frame_rows) - before);
}

// A bone that follows a global sequence or the camera is the product of a chain of baked links.
mat3x4 chained_bone(int bone) {
    ivec2 chain = ivec2(poses_row(int(pose_rows.y) + bone).xy);
    vec4 global_frames = draw_data(CLOCKS_ROW);
    mat4 pose = mat4(1.0);
    do {  // every chain has a link, and a software rasteriser would run a for loop's body once more
        ivec4 link = ivec4(poses_row(chain.x++));
        float frame = link.y == 0 ? place.w : global_frames[max(link.y - 1, 0)];
        mat4 factor = mat4(transpose(between_frames(link.z, link.w, frame)));
        pose = link.x == 0 ? pose * factor : with_flags(pose, link.x, mat3(factor), factor[3].xyz);
    } while (--chain.y > 0);
    return mat3x4(transpose(pose));
}

mat3x4 bone_matrix(uint index) {
    if (posing == IN_DATA) {
        int row = BONES_ROW + 3 * int(index);
        return mat3x4(draw_data(row), draw_data(row + 1), draw_data(row + 2));
    }
    int bone = has_palette > 0.0 ? int(palette_row(int(index)).x) : int(index);
    return posing == CHAINED ? chained_bone(bone) : between_frames(3 * bone, int(pose_rows.x), place.w);
}
