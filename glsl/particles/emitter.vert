// One corner of a particle's head or tail. model/effects/emitter_draw.py gives the tables and the switches.

#include "particles/frame.glsl"
#include "particles/schedule.glsl"

struct Particle {
    vec3 place, velocity;
    vec2 size;  // half of it
    float age, angle;
};

vec2 uv0, uv1, uv2;
float cutoff;

// The table has three rows for each step of life. The first two go by the share of the particle's own life.
vec4 life_row(float step_of_life, int row) {
    return table_row(int(table_starts.y) + 3 * int(clamp(step_of_life, 0.0, LIFE_STEPS)) + row);
}

// The share of the way that the bone has gone which particles follow, summed from a clock of 0.
vec3 followed_by(float clock) {
    vec3 each_period = table_row(int(table_starts.x) + int(bone_path.y) * PATH_ROWS + 3).xyz;
    return path_row(clock, 3).xyz + floor(clock / bone_path.x) * each_period;
}

// A particle starts to follow when it is two of the client's frames old.
vec3 way_followed(float age, mat4x3 now) {
    age = max(age - 2.0 * CLIENT_FRAME, 1e-6);
    if (trail_start() == 0) {
        return mat3(transform) * (followed_by(placement_clock()) - followed_by(placement_clock() - age));
    }
    vec3 way = now[3] - frame_at(age)[3];
    return way * clamp(follow_line.x * length(way) / age + follow_line.y, 0.0, 1.0);
}

// The third row of life goes by age, and says how far the first velocity, gravity and the wind have carried it.
void move(inout Particle p, Birth birth, vec3 velocity, vec3 gravity, vec4 extra, mat4x3 now) {
    float steps_a_second = LIFE_STEPS / longest_life, steps = min(p.age * steps_a_second, LIFE_STEPS - 0.001);
    vec3 before = life_row(steps, 2).xyz, change = life_row(steps + 1.0, 2).xyz - before;
    mat4x3 frame = LOCAL ? now : frame_at(p.age + extra.z);
    mat3 forces = mat3(velocity, gravity, wind);
    if (LOCAL) forces = mat3(frame) * forces;
    else forces[0] = mat3(frame) * velocity;
    if (INHERITS_VELOCITY) forces[0] += extra.w * (frame_at(p.age)[3] - frame_at(p.age + 1.0 / 30.0)[3]);
    p.place = frame * vec4(birth.first.xyz, 1.0) + forces * (before + change * fract(steps));
    p.velocity = forces * change * steps_a_second;
    if (FOLLOWS) p.place += way_followed(p.age, now);
}

// `corner` runs from -1 to 1. The result is measured from the particle's centre.
vec3 head_corner(Particle p, vec2 corner, mat4x3 now) {
    mat3 camera = transpose(mat3(view));
    mat3 axes = !FLAT ? camera : LOCAL ? mat3(unit(now[0]), unit(now[1]), unit(now[2])) : mat3(1.0);
    vec2 right = vec2(cos(p.angle), sin(p.angle));
    if (ALONG_VELOCITY) {
        mat3 seen_in = TURNS_IN_PLANE ? axes : camera;
        vec3 back = -p.velocity * seen_in;
        if (dot(back.xy, back.xy) > 1e-12) {
            axes = seen_in;
            right = normalize(back.xy);
            if (!TURNS_IN_PLANE) p.size.x *= length(back.xy) / length(back);
        }
    }
    if (SPINS_ABOUT_EDGE) corner.y += 1.0;
    corner *= p.size;
    return axes * vec3(right * corner.x + vec2(-right.y, right.x) * corner.y, 0.0);
}

vec3 tail_corner(Particle p, vec2 corner) {
    vec3 tail = mat3(view) * -p.velocity * (GROWING_TAIL ? min(tail_length, p.age) : tail_length);
    float seen = length(tail.xy);
    vec3 side = vec3(vec2(-tail.y, tail.x) / max(seen, 1e-12) * p.size.yx, 0.0);
    vec3 in_view = seen < 1.0 / 36.0 ? vec3(corner * p.size, 0.0) : tail * max(corner.x, 0.0) + side * corner.y;
    return in_view * mat3(view);
}

void begin_vertex() {
    int quad = vertex_number >> 2, slot = HEAD && TAIL ? quad >> 1 : quad;
    bool is_tail = TAIL && (!HEAD || (quad & 1) == 1);
    vec2 point = vec2(vertex_number >> 1 & 1, vertex_number & 1), corner = vec2(2.0, -2.0) * (point - 0.5);
    if (SORTED && order_start() > 0) slot = int(texelFetch(frame_table, order_start() + (slot >> 2))[slot & 3]);

    // These are the rows of a BIRTH in effects/births.py.
    Birth birth = birth_in(slot);
    vec4 velocity_and_life = table_row(birth.row + 1), gravity_and_death = table_row(birth.row + 2);
    vec4 size_and_spin = table_row(birth.row + 3), extra = table_row(birth.row + 4);

    Particle p;
    p.age = max(birth.age, 0.0);
    mat4x3 now = frame_at(0.0);
    move(p, birth, velocity_and_life.xyz, gravity_and_death.xyz, extra, now);
    float step_of_life = p.age / velocity_and_life.w * LIFE_STEPS + 0.5;
    vec4 size_and_cells = life_row(step_of_life, 1);
    p.size = size_and_cells.xy * size_and_spin.xy * (SCALED ? length(now[0]) : 1.0);
    p.angle = size_and_spin.z + size_and_spin.w * p.age;
    bool shown = is_shown(birth.age, gravity_and_death.w);
    if (TWINKLES) {
        float chance = table_row(int(twinkle.x * p.age + extra.y) & 127).y;
        p.size *= mix(twinkle.z, twinkle.w, chance);
        shown = shown && chance <= twinkle.y;
    }

    uv0 = in_cell((is_tail ? size_and_cells.w : size_and_cells.z) + extra.x, cell_grid, point);
#if MULTI_TEXTURE
    vec4 second = table_row(birth.row + 5), third = table_row(birth.row + 6);
    uv1 = point * texture_scales.x + second.xy + second.zw * p.age;
    uv2 = point * texture_scales.y + third.xy + third.zw * p.age;
#endif
    cutoff = CUTS_OFF ? life_row(step_of_life, 2).w : 0.0;
    vec3 offset = is_tail ? tail_corner(p, corner) : head_corner(p, corner, now);
    emit(shown ? p.place + offset : vec3(0.0), life_row(step_of_life, 0));
}

void end_vertex(Vertex v) {
    coord0 = vec4(uv0, cutoff, 1.0);
#if MULTI_TEXTURE
    coord1 = vec4(uv1, 0.0, 1.0);
    coord2 = vec4(uv2, 0.0, 1.0);
#endif
    if (has_own_light > 0.0) color0.rgb = clamp(vertex_color.rgb * material_color.rgb * own_light(v), 0.0, 1.0);
}
