// The surface at details 1 and 2. The captures hold only what lies beyond it.

#include "water/frame.glsl"
#if FOG
#include "pipeline/fog.glsl"
#endif

uniform sampler2D u_reflection;  // the mirrored camera's picture, which is upside down
uniform sampler2D u_slopes;
uniform vec4 u_mirror;   // the viewport in u_reflection
uniform vec4 u_ramp[2];  // shallow, deep
uniform float u_deep_at;
uniform vec3 u_ripples;  // tiles a unit, greatest slope, angle in the period
uniform vec3 u_sun[2];   // the way to it, its specular colour

const float SHORE = 0.04;     // the depth over which the surface fades in, as a share of u_deep_at
const float HEAD_ON = 0.06;   // reflectance; real water's 0.02 needs a sky brighter than white
const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);

// A tile holds its waves at two moments, a quarter of a cycle apart. Their mix travels.
vec2 waves(vec2 place, float angle) {
    vec4 texel = (texture(u_slopes, place, -1.0) * 255.0 - 128.0) / 127.0;
    return texel.xy * cos(angle) + texel.zw * sin(angle);
}

vec2 project(vec3 world) {
    vec4 clip = vec4(world, 1.0) * u_world_to_clip;
    return clip.xy / max(clip.w, 1e-6);
}

// The eye depth of the bed. A multisampled pixel on the shore may have kept the depth of a sample on land,
// where this capture has a hole. Its neighbours tell: one of them is then within a few pixels of the surface.
float bed_depth(vec2 point, float surface) {
    vec2 at = within(u_depth, u_screen, point);
    float low = min(textureOffset(u_depth, at, ivec2(-1, -1)).r, textureOffset(u_depth, at, ivec2(1, -1)).r);
    float high = min(textureOffset(u_depth, at, ivec2(-1, 1)).r, textureOffset(u_depth, at, ivec2(1, 1)).r);
    float nearest = eye_depth(min(low, high) * 2.0 - 1.0);
    float own = eye_depth(texture(u_depth, at).r * 2.0 - 1.0);
    return nearest < surface + 2.0 * length(fwidth(v_world)) ? min(nearest, own) : own;
}

void main() {
    vec2 place = v_world.xy * u_ripples.x;
    vec2 slope = 0.75 * waves(place, 3.0 * u_ripples.z);
    slope += 0.65 * TURN * waves(place * TURN * 0.31, 2.0 * u_ripples.z);  // a longer swell hides the tiling
    // Ripples gather and spread light. Against an even sky, nothing else would show them.
    float shimmer = (slope.x + slope.y) * min(10.0 * u_ripples.y, 0.45);
    slope *= u_ripples.y;
    vec3 normal = normalize(vec3(-slope, 1.0));
    vec3 sight = line_of_sight();

    vec4 clip = vec4(v_world, 1.0) * u_world_to_clip;
    float away = eye_depth(clip.z / clip.w);
    float beyond = max(bed_depth(clip.xy / clip.w, away) - away, 0.0);
    beyond *= mix(1.0, length(v_world - u_eye.xyz) / away, u_eye.w);  // from eye depth to length
    float grazing = 1.0 - abs(dot(sight, normal));

#if ABOVE
    float depth = beyond * abs(sight.z) / u_deep_at;  // 1 at the ramp's end
    float cover = smoothstep(0.0, SHORE, depth);
    vec4 body = mix(u_ramp[0], u_ramp[1], min(depth, 1.0));
    float fresnel = mix(HEAD_ON, 1.0, grazing * grazing * grazing);
    float gain = 1.0 + 0.5 * shimmer;
    float bend = 0.5 * min(beyond, u_deep_at);
#else
    float cover = 1.0;
    vec4 body = u_ramp[0];
    float fresnel = mix(HEAD_ON, 1.0, 0.85 * smoothstep(0.4, 1.0, grazing));  // total reflection, softened
    float gain = 1.0 + 0.6 * shimmer + 0.4 * smoothstep(0.11, 0.16, shimmer);
    float bend = min(beyond, away);
#endif
    vec2 refracted = project(v_world + vec3(slope * bend, 0.0));
    vec3 color = mix(texture(u_color, within(u_color, u_screen, refracted)).rgb, body.rgb, body.a) * gain;

    // The picture is of a flat mirror. A ripple looks elsewhere in it, less so beside the shore.
    vec3 bounced = reflect(sight, normal);
    vec2 reflected = project(v_world + bounced * vec3(1.0, 1.0, -1.0) * 0.5 * min(away, 4.0 * beyond));
    reflected = within(u_reflection, u_mirror, reflected * vec2(1.0, -1.0));
    color = mix(color, texture(u_reflection, reflected).rgb, fresnel);
#if SUN && ABOVE
    color += u_sun[1] * smoothstep(0.9985, 0.9998, dot(bounced, u_sun[0]));
#endif
#if FOG
    color = fog(min(color, 1.0), away, vec4(0.0, 1.0, 1.0, 0.0));
#endif
    o_color = vec4(color, cover);
}
