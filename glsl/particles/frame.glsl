// Where an emitter's or a ribbon's frame is now, and where it was. Positions are in the world's axes, measured
// from where the placement is now, so that they keep their precision far from the world's origin.

// A draw's data, which effects/placed.py fills.
#define placement_clock() draw_data(0).x
#define ages_shown()      draw_data(0).yz  // the youngest and the oldest
#define trail_start()     int(draw_data(0).w)  // in frame_table; 0 for a placement that has stood still
#define placement_tint()  draw_data(1)
#define own_light()       draw_data(2).rgb  // negative where the scene's lights apply
#define order_start()     int(draw_data(2).w)  // in frame_table; 0 for particles that are not sorted

#define table_row(number) texelFetch(effect_table, number)

const int PATH_ROWS = ON_BILLBOARD == 1 ? 7 : 4;

// One row of the bone's table, between its samples.
vec4 path_row(float clock, int row) {
    int first = int(table_starts.x) + row;
#if BONE_MOVES
    float place = fract(clock / bone_path.x) * bone_path.y;
    float before = min(floor(place), bone_path.y - 1.0);
    first += int(before) * PATH_ROWS;
    return mix(table_row(first), table_row(first + PATH_ROWS), place - before);
#else
    return table_row(first);
#endif
}

#if ON_BILLBOARD
// The table has the billboard facing +X. This turns the frame about the billboard's pivot to face the camera.
mat4x3 facing_camera(mat4x3 frame, float clock) {
    mat3 camera = transpose(mat3(view) * mat3(transform));  // its axes, in the model
    vec3 pivot = path_row(clock, 4).xyz, kept = path_row(clock, 5).xyz, was = path_row(clock, 6).xyz;
    mat3 turn = mat3(unit(camera[2]), unit(camera[0]) * sign(determinant(camera)), unit(camera[1]));
    if (kept != vec3(0.0)) {
        vec3 front = unit(turn[0] - kept * dot(kept, turn[0]));
        if (front == vec3(0.0)) front = was;
        turn = mat3(front, cross(kept, front), kept) * transpose(mat3(was, cross(kept, was), kept));
    }
    frame[3] -= pivot;
    frame = turn * frame;
    frame[3] += pivot;
    return frame;
}
#endif

mat4x3 bone_frame(float age) {
    float clock = placement_clock() - age;
    mat4x3 frame = transpose(mat3x4(path_row(clock, 0), path_row(clock, 1), path_row(clock, 2)));
#if ON_BILLBOARD
    frame = facing_camera(frame, clock);
#endif
    return frame;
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
    color0 = color * placement_tint();
}

void take_own_light() {
#if LIT
    vec3 light = own_light();
    if (light.r >= 0.0) color0.rgb = clamp(vertex_color.rgb * material_color.rgb * light, 0.0, 1.0);
#endif
}
