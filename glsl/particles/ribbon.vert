// One corner of the quad between two of a ribbon's edges. effects/ribbons.py makes the tables.

#include "particles/frame.glsl"
#include "particles/schedule.glsl"

vec2 uv0;

// The table has four rows for each step of the tracks' period: the colour; the heights, the cell and whether
// it is enabled; and two of the texture's transform.
vec4 track_row(float age, int row, bool smoothly) {
    float place = fract((placement_clock() - age) / ribbon_tracks.x) * ribbon_tracks.y;
    int before = int(table_starts.y) + 4 * int(place) + row;
    return mix(table_row(before), table_row(before + 4), smoothly ? fract(place) : 0.0);
}

void begin_vertex() {
    int quad = vertex_number >> 2;
    bool is_younger = (vertex_number & 2) != 0, is_upper = (vertex_number & 1) != 0;
    float older = birth_in(quad).age, younger = birth_in(quad + 1).age;
    vec4 present = track_row(0.0, 1, false);
    // The first edge that is yet to come is held at the present, so that the strip reaches the bone.
    bool reaches = younger >= ages_shown().x || (present.w > 0.0 && ages_shown().x == 0.0);
    float age = max(is_younger ? younger : older, 0.0);

    vec2 heights = track_row(age, 1, true).xy;
    vec3 place = frame_at(age) * vec4(0.0, is_upper ? heights.x : -heights.y, 0.0, 1.0);
    place.z += ribbon_gravity * age * age;
    vec3 point = vec3(in_cell(floor(present.z), cell_grid, vec2(age / longest_life, is_upper)), 1.0);
    uv0 = vec2(dot(track_row(0.0, 2, true).xyz, point), dot(track_row(0.0, 3, true).xyz, point));
    emit(reaches && is_shown(older, longest_life) ? place : vec3(0.0), track_row(age, 0, true));
}

void end_vertex(Vertex v) {
    coord0 = vec4(uv0, 0.0, 1.0);
}
