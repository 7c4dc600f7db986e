// Screen-space reflection: follow the reflected ray through the frame's depth. Alpha is how far to trust it.

#include "water/frame.glsl"

const float MAX_STEPS = 48.0;
const float LEAST_STEP = 2.0;   // pixels
const int REFINEMENTS = 3;
const float THICKNESS = 0.008;  // of what the depth buffer shows, as a share of its distance
const float EDGE = 0.15;        // where a hit fades to the sky, as a share of half the screen

// A point here is a pixel's x and y, and z in normalised device coordinates. Rays are straight in it.
vec3 on_screen(vec4 clip) {
    vec3 point = clip.xyz / clip.w;
    return vec3((screen.xy + point.xy * screen.zw) * vec2(textureSize(captured_depth, 0)), point.z);
}

// A fetch outside the texture is undefined, and a ray can start or end outside the picture.
ivec2 pixel_of(vec3 point) {
    return clamp(ivec2(point.xy), ivec2(0), textureSize(captured_depth, 0) - 1);
}

// How far the point is behind what its pixel shows; negative in front of it.
float behind(vec3 point) {
    return point.z - (texelFetch(captured_depth, pixel_of(point), 0).r * 2.0 - 1.0);
}

// Whether that gap is from `before` in front to `after` behind, and is not the far side of something.
bool touches(float z, float gap, float before, float after) {
    return gap > -before && eye_depth(z - after) < eye_depth(z - gap) * (1.0 + THICKNESS);
}

Shaded water_march() {
    if (mirrored_share() == 1.0) discard;
    vec4 start = to_clip(vec3(0.0));
    vec4 along = projection * view * vec4(line_of_sight() * vec3(1.0, 1.0, -1.0), 0.0);
    // How far the ray gets before it leaves the frustum.
    vec3 low = (start.w + start.xyz) / max(-along.w - along.xyz, 1e-20);
    vec3 high = (start.w - start.xyz) / max(along.xyz - along.w, 1e-20);
    vec3 reach = min(low, high);
    vec3 point = on_screen(start);
    vec3 span = on_screen(start + along * 0.999 * min(reach.x, min(reach.y, reach.z))) - point;

    float steps = clamp(floor(length(span.xy) / LEAST_STEP), 1.0, MAX_STEPS);
    vec3 stride = span / steps;
    float half_step = 0.5 * abs(stride.z), gap = -4.0, closing = 0.0, after = 0.0;
    bool hit = false;
    for (float n = 0.0; n < steps && !hit; n++) {
        // A step stands for the half step on either side of it, or for more where a slope leans into the ray.
        after = max(1.1 * half_step, gap < 0.0 && gap + closing > 0.0 ? closing : 0.0);
        point += stride;
        float last = gap;
        gap = behind(point);
        closing = n > 0.0 ? 1.25 * (gap - last) : 0.0;
        hit = touches(point.z, gap, half_step, after);
    }
    for (int n = 0; n < REFINEMENTS; n++) {
        stride *= 0.5;
        vec3 other = point - sign(gap) * stride;
        float other_gap = behind(other);
        if (touches(other.z, other_gap, max(half_step, after), after)) {
            point = other;
            gap = other_gap;
        }
    }

    vec2 from_centre = abs(point.xy / vec2(textureSize(captured_depth, 0)) - screen.xy) / screen.zw;
    // A ray that runs along a side of the screen is not about to leave by it.
    vec2 travelled = abs(from_centre - abs(start.xy / start.w));
    vec2 room = (1.0 - from_centre) / clamp(travelled, 1e-4, EDGE);
    hit = hit && texelFetch(captured_depth, pixel_of(point), 0).r < 1.0;  // the sky has been drawn already
    float trust = hit ? smoothstep(0.0, 1.0, min(room.x, room.y)) : 0.0;
    return Shaded(texelFetch(captured_color, pixel_of(point), 0).rgb, vec3(0.0), trust);
}
