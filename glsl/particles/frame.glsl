// Where an emitter's or a ribbon's frame is now, and where it was. Positions are in the world's axes, measured
// from where the placement is now, so that they keep their precision far from the world's origin.

#include "instances/rows.glsl"
#include "instances/bone_flags.glsl"

// An effect's data has an instance's tint, place and light, but its own timing where a batch has its frames.
#define placement_clock() draw_data(CLOCKS_ROW).x
#define ages_shown()      draw_data(CLOCKS_ROW).yz      // the youngest and the oldest
#define trail_start()     int(draw_data(CLOCKS_ROW).w)  // in frame_table; 0 for one that has stood still
#define order_start()     int(draw_data(PLACE_ROW).w)   // in frame_table; 0 for particles that are not sorted

#define table_row(number) effect_table_row(number)

// The effect's flags. Those in `fixed_mask` are read from a switch, so they can be compiled in.
#define has_flag(bit) ((int((int(fixed_mask) & (bit)) != 0 ? fixed_flags : effect_flags) & (bit)) != 0)

#define PATH_ROWS (ON_BILLBOARD ? 8 : 4)

// One row of the bone's table, between its samples.
vec4 path_row(float clock, int row) {
    int first = int(table_starts.x) + row;
    if (!BONE_MOVES) return table_row(first);
    float place = fract(clock / bone_path.x) * bone_path.y;
    float before = min(floor(place), bone_path.y - 1.0);
    first += int(before) * PATH_ROWS;
    return mix(table_row(first), table_row(first + PATH_ROWS), place - before);
}

// The table has the billboard facing +X. This turns the frame about the billboard's pivot to face the camera.
mat4x3 turned_to_camera(mat4x3 frame, float clock) {
    vec4 pivot = path_row(clock, 4);  // and the billboard's flags
    mat3 axes = mat3(path_row(clock, 5).xyz, path_row(clock, 6).xyz, path_row(clock, 7).xyz);
    frame[3] -= pivot.xyz;
    frame = billboard(int(pivot.w + 0.5), axes, axes) * transpose(axes) * frame;
    frame[3] += pivot.xyz;
    return frame;
}

// When an animation that is played once is over, the bone stays where it ended.
mat4x3 bone_frame(float age) {
    float clock = placement_clock() - max(age, ages_shown().x);
    mat4x3 frame = transpose(mat3x4(path_row(clock, 0), path_row(clock, 1), path_row(clock, 2)));
    return ON_BILLBOARD ? turned_to_camera(frame, clock) : frame;
}

// A trail is one row that says how old its samples are, and then the samples from the youngest on.
mat4x3 placement_frame(float age) {
    int start = trail_start();
    if (start == 0) return mat4x3(transform[0].xyz, transform[1].xyz, transform[2].xyz, vec3(0.0));
    vec4 spacing = texelFetch(frame_table, start);  // the first gap, the later gaps, and how many there are
    float place = age < spacing.x ? age / spacing.x : 1.0 + (age - spacing.x) / spacing.y;
    place = clamp(place, 0.0, spacing.z);
    float before = min(floor(place), spacing.z - 1.0);
    int first = start + 1 + 3 * int(before);
    mat3x4 rows;
    for (int row = 0; row < 3; row++) {
        vec4 younger = texelFetch(frame_table, first + row), older = texelFetch(frame_table, first + row + 3);
        rows[row] = mix(younger, older, place - before);
    }
    return transpose(rows);
}

mat4x3 frame_at(float age) {
    return placement_frame(age) * mat4(bone_frame(age));
}

// Hand a finished vertex to the pipeline. The client lights every particle as if it faced up.
void emit(vec3 place, vec4 color) {
    transform = mat4(vec4(1.0, 0.0, 0.0, 0.0), vec4(0.0, 1.0, 0.0, 0.0), vec4(0.0, 0.0, 1.0, 0.0), transform[3]);
    position = place;
    normal = vec3(0.0, 0.0, 1.0);
    nudge = draw_data(PLACE_ROW).xyz;
    color0 = color * draw_data(COLOR_ROW);
}
