// Screen-space reflection: follow the reflected ray through the frame's depth. Alpha is how far to trust it.

#include "water_frame.glsl"

const float MOST_STEPS = 48.0;
const float LEAST_STEP = 2.0;   // pixels
const int REFINEMENTS = 4;
const float THICKNESS = 0.012;  // of what the depth buffer shows, as a share of its distance
const float EDGE = 0.15;        // where a hit fades to the sky, as a share of half the screen

// A point here is a pixel's x and y, and z in normalised device coordinates. Rays are straight in it.
vec3 on_screen(vec4 clip) {
    vec3 point = clip.xyz / clip.w;
    return vec3((u_screen.xy + point.xy * u_screen.zw) * vec2(textureSize(u_depth, 0)), point.z);
}

// Whether the ray is behind what the pixel shows, and has only just passed it.
bool inside(vec3 point, float stride) {
    float z = texelFetch(u_depth, ivec2(point.xy), 0).r * 2.0 - 1.0;
    return point.z > z && eye_depth(point.z - abs(stride)) < eye_depth(z) * (1.0 + THICKNESS);
}

void main() {
    vec4 start = vec4(v_world, 1.0) * u_world_to_clip;
    vec4 along = vec4(line_of_sight() * vec3(1.0, 1.0, -1.0), 0.0) * u_world_to_clip;
    // How far the ray gets before it leaves the frustum.
    vec3 low = (start.w + start.xyz) / max(-along.w - along.xyz, 1e-20);
    vec3 high = (start.w - start.xyz) / max(along.xyz - along.w, 1e-20);
    vec3 reach = min(low, high);
    vec3 point = on_screen(start);
    vec3 span = on_screen(start + along * 0.999 * min(reach.x, min(reach.y, reach.z))) - point;

    float steps = clamp(floor(length(span.xy) / LEAST_STEP), 1.0, MOST_STEPS);
    vec3 stride = span / steps;
    bool hit = false;
    for (float n = 0.0; n < steps && !hit; n++) {
        point += stride;
        hit = inside(point, stride.z);
    }
    vec3 back = stride;
    for (int n = 0; n < REFINEMENTS; n++) {
        back *= 0.5;
        if (inside(point - back, stride.z)) point -= back;
    }

    vec2 from_centre = abs(point.xy / vec2(textureSize(u_depth, 0)) - u_screen.xy) / u_screen.zw;
    // A ray that climbs the screen as it began, near one side, is no nearer to leaving for that.
    vec2 room = (1.0 - from_centre) / min(vec2(EDGE), abs(point.xy - on_screen(start).xy) * 0.002 + 1e-4);
    float trust = hit ? smoothstep(0.0, 1.0, min(room.x, room.y)) : 0.0;
    o_color = vec4(texelFetch(u_color, ivec2(point.xy), 0).rgb, trust);
}
