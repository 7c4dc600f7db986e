// The surface at details 1 and 2. For a Water, the captures hold only what lies beyond it. A world's LIQUIDS lie
// at many heights, so theirs hold what stands before them too, and their vertices store their depths.

#include "water/frame.glsl"
#include "water/ramp.glsl"

#define slopes texture2
// These pictures are upside down. `reflection_view` and `mirror_view` are their viewports.
#define reflection texture3
#define mirror texture4  // liquids at detail 2 have this one as well

const float SHORE = 0.04;     // the depth over which the surface fades in, as a share of deep_at
const float HEAD_ON = 0.06;   // reflectance; real water's 0.02 needs a sky brighter than white
const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);

// A tile holds its waves at two moments, a quarter of a cycle apart. Their mix travels.
vec2 waves(vec2 place, float angle) {
    vec4 texel = (texture(slopes, place, -1.0) * 255.0 - 128.0) / 127.0;
    return texel.xy * cos(angle) + texel.zw * sin(angle);
}

vec2 project(vec3 offset) {
    vec4 clip = to_clip(offset);
    return clip.xy / max(clip.w, 1e-6);
}

float captured_eye_depth(vec2 at) {
    return eye_depth(texture(captured_depth, at).r * 2.0 - 1.0);
}

// The eye depth of the bed. A multisampled pixel on the shore may have kept the depth of a sample on land,
// where this capture has a hole. Its neighbours tell: one of them is then within a few pixels of the surface.
float bed_depth(vec2 point, float surface) {
    vec2 at = within(captured_depth, screen, point);
#if LIQUIDS
    // Here the stray sample is of something in front, such as a leaf, so the farther of the pixel's neighbours tells.
    vec2 texel = 1.0 / vec2(textureSize(captured_depth, 0));
    float own = captured_eye_depth(at);
    return own > surface ? own : max(captured_eye_depth(at - texel), captured_eye_depth(at + texel));
#else
    float low = min(textureOffset(captured_depth, at, ivec2(-1, -1)).r, textureOffset(captured_depth, at, ivec2(1, -1)).r);
    float high = min(textureOffset(captured_depth, at, ivec2(-1, 1)).r, textureOffset(captured_depth, at, ivec2(1, 1)).r);
    float nearest = eye_depth(min(low, high) * 2.0 - 1.0);
    float own = captured_eye_depth(at);
    return nearest < surface + 2.0 * length(fwidth(position)) ? min(nearest, own) : own;
#endif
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

    vec2 here = project(vec3(0.0));
    float away = -eye_position.z;
    float beyond = max(bed_depth(here, away) - away, 0.0);
    beyond *= mix(1.0, length(eye_position) / away, perspective);  // from eye depth to length
    float grazing = 1.0 - abs(dot(sight, rippled));

#if ABOVE
    float depth = beyond * abs(sight.z) / deep_at;  // 1 at the ramp's end
    float cover = smoothstep(0.0, SHORE, depth);
    vec4 body = ramp(LIQUIDS == 1 ? along_ramp : depth);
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
    vec2 refracted = within(captured_color, screen, project(vec3(slope * bend, 0.0)));
#if LIQUIDS
    if (captured_eye_depth(refracted) < away) refracted = within(captured_color, screen, here);
#endif
    vec3 color = mix(texture(captured_color, refracted).rgb, color0.rgb * body.rgb, body.a) * gain;

    // The picture is of a flat mirror. A ripple looks elsewhere in it, less so beside the shore.
    vec3 bounced = reflect(sight, rippled);
    vec2 reflected = project(bounced * vec3(1.0, 1.0, -1.0) * 0.5 * min(away, 4.0 * beyond)) * vec2(1.0, -1.0);
    vec3 image = texture(reflection, within(reflection, reflection_view, reflected)).rgb;
#if LIQUIDS && DETAIL == 2
    image = mix(image, texture(mirror, within(mirror, mirror_view, reflected)).rgb, mirrored_share());
#endif
#if LIQUIDS
    fresnel *= smoothstep(0.0, 0.02 * away, beyond);  // within a pixel or two of a bank, a ray can pass under it
#endif
    color = mix(color, image, fresnel);
#if ABOVE
    color += sun_color * smoothstep(0.9985, 0.9998, dot(bounced, to_sun)) * smoothstep(0.0, 0.05, to_sun.z);
#endif
    end_at_the_disc();
    return Shaded(vec3(0.0), color, cover);
}
