// The surface at details 1 and 2. The captures hold only what lies beyond it.

#include "water/frame.glsl"

#define reflection texture2  // the mirrored camera's picture, which is upside down; `mirror` is its viewport
#define slopes texture3

const float SHORE = 0.04;     // the depth over which the surface fades in, as a share of deep_at
const float HEAD_ON = 0.06;   // reflectance; real water's 0.02 needs a sky brighter than white
const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);

// A tile holds its waves at two moments, a quarter of a cycle apart. Their mix travels.
vec2 waves(vec2 place, float angle) {
    vec4 texel = (texture(slopes, place, -1.0) * 255.0 - 128.0) / 127.0;
    return texel.xy * cos(angle) + texel.zw * sin(angle);
}

vec2 project(vec3 world) {
    vec4 clip = world_to_clip * vec4(world, 1.0);
    return clip.xy / max(clip.w, 1e-6);
}

// The eye depth of the bed. A multisampled pixel on the shore may have kept the depth of a sample on land,
// where this capture has a hole. Its neighbours tell: one of them is then within a few pixels of the surface.
float bed_depth(vec2 point, float surface) {
    vec2 at = within(captured_depth, screen, point);
    float low = min(textureOffset(captured_depth, at, ivec2(-1, -1)).r, textureOffset(captured_depth, at, ivec2(1, -1)).r);
    float high = min(textureOffset(captured_depth, at, ivec2(-1, 1)).r, textureOffset(captured_depth, at, ivec2(1, 1)).r);
    float nearest = eye_depth(min(low, high) * 2.0 - 1.0);
    float own = eye_depth(texture(captured_depth, at).r * 2.0 - 1.0);
    return nearest < surface + 2.0 * length(fwidth(position)) ? min(nearest, own) : own;
}

Shaded water_surface() {
    vec2 place = position.xy * ripple_tiles;
    vec2 slope = 0.75 * waves(place, 3.0 * ripple_angle);
    slope += 0.65 * TURN * waves(place * TURN * 0.31, 2.0 * ripple_angle);  // a longer swell hides the tiling
    // Ripples gather and spread light. Against an even sky, nothing else would show them.
    float shimmer = (slope.x + slope.y) * min(10.0 * ripple_slope, 0.45);
    slope *= ripple_slope;
    vec3 rippled = normalize(vec3(-slope, 1.0));
    vec3 sight = line_of_sight();

    vec4 clip = world_to_clip * vec4(position, 1.0);
    float away = eye_depth(clip.z / clip.w);
    float beyond = max(bed_depth(clip.xy / clip.w, away) - away, 0.0);
    beyond *= mix(1.0, length(position - eye.xyz) / away, eye.w);  // from eye depth to length
    float grazing = 1.0 - abs(dot(sight, rippled));

#if ABOVE
    float depth = beyond * abs(sight.z) / deep_at;  // 1 at the ramp's end
    float cover = smoothstep(0.0, SHORE, depth);
    vec4 body = mix(shallow, deep, min(depth, 1.0));
    float fresnel = mix(HEAD_ON, 1.0, grazing * grazing * grazing);
    float gain = 1.0 + 0.5 * shimmer;
    float bend = 0.5 * min(beyond, deep_at);
#else
    float cover = 1.0;
    vec4 body = shallow;
    float fresnel = mix(HEAD_ON, 1.0, 0.85 * smoothstep(0.4, 1.0, grazing));  // total reflection, softened
    float gain = 1.0 + 0.6 * shimmer + 0.4 * smoothstep(0.11, 0.16, shimmer);
    float bend = min(beyond, away);
#endif
    vec2 refracted = project(position + vec3(slope * bend, 0.0));
    vec3 color = mix(texture(captured_color, within(captured_color, screen, refracted)).rgb, body.rgb, body.a) * gain;

    // The picture is of a flat mirror. A ripple looks elsewhere in it, less so beside the shore.
    vec3 bounced = reflect(sight, rippled);
    vec2 reflected = project(position + bounced * vec3(1.0, 1.0, -1.0) * 0.5 * min(away, 4.0 * beyond));
    reflected = within(reflection, mirror, reflected * vec2(1.0, -1.0));
    color = mix(color, texture(reflection, reflected).rgb, fresnel);
#if ABOVE
    color += sun_color * smoothstep(0.9985, 0.9998, dot(bounced, to_sun));
#endif
    return Shaded(color, vec3(0.0), cover);
}
