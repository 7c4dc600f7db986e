// The surface at details 1 and 2. The captures hold only what lies beyond it.

#include "water_frame.glsl"
#if FOG
#include "fog.glsl"
#endif

uniform sampler2D u_reflection;  // the mirrored camera's picture, which is upside down
uniform sampler2D u_slopes;
uniform vec4 u_mirror;   // the viewport in u_reflection
uniform vec4 u_ramp[2];  // shallow, deep
uniform float u_deep_at;
uniform vec3 u_ripples;  // tiles a unit, greatest slope, angle in the period
uniform vec3 u_sun[2];   // the way to it, its specular colour

const float SHORE = 0.06;     // the depth over which the surface fades in, as a share of u_deep_at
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

// The nearest of the pixel and its neighbours: a multisampled pixel on the shore may have kept the depth of
// a sample that is on land, where this capture has a hole.
float bed_z(vec2 point) {
    vec2 at = within(u_depth, u_screen, point);
    float low = min(textureOffset(u_depth, at, ivec2(-1, -1)).r, textureOffset(u_depth, at, ivec2(1, -1)).r);
    float high = min(textureOffset(u_depth, at, ivec2(-1, 1)).r, textureOffset(u_depth, at, ivec2(1, 1)).r);
    return min(low, high) * 2.0 - 1.0;
}

void main() {
    vec2 place = v_world.xy * u_ripples.x;
    vec2 slope = 0.75 * waves(place, 3.0 * u_ripples.z) + 0.65 * TURN * waves(place * TURN * 0.31, 2.0 * u_ripples.z);
    slope *= u_ripples.y;
    vec3 normal = normalize(vec3(-slope, 1.0));
    vec3 sight = line_of_sight();

    vec4 clip = vec4(v_world, 1.0) * u_world_to_clip;
    float distance = eye_depth(clip.z / clip.w);
    vec4 further = clip + vec4(sight, 0.0) * u_world_to_clip * distance;
    float beyond = max(eye_depth(bed_z(clip.xy / clip.w)) - distance, 0.0);
    beyond *= distance / (eye_depth(further.z / further.w) - distance);  // from eye depth to length
    float depth = beyond * abs(sight.z) / u_deep_at;  // 1 at the ramp's end
    float grazing = 1.0 - abs(dot(sight, normal));

#if ABOVE
    vec4 body = mix(u_ramp[0], u_ramp[1], min(depth, 1.0));
    float fresnel = mix(HEAD_ON, 1.0, pow(grazing, 4.0));
    float bend = 0.5 * min(beyond, u_deep_at);
#else
    vec4 body = u_ramp[0];
    float fresnel = mix(HEAD_ON, 1.0, smoothstep(0.4, 0.95, grazing));  // total reflection, softened
    float bend = min(beyond, distance);
#endif
    vec2 refracted = project(v_world + vec3(slope * bend, 0.0));
    vec3 color = mix(texture(u_color, within(u_color, u_screen, refracted)).rgb, body.rgb, body.a);

    // The picture is of a flat mirror. A ripple looks elsewhere in it, less so beside the shore.
    vec3 bounced = reflect(sight, normal);
    vec2 reflected = project(v_world + bounced * vec3(1.0, 1.0, -1.0) * 0.5 * min(distance, 4.0 * beyond));
    color = mix(color, texture(u_reflection, within(u_reflection, u_mirror, reflected * vec2(1.0, -1.0))).rgb, fresnel);
#if SUN && ABOVE
    color += u_sun[1] * smoothstep(0.9985, 0.9998, dot(bounced, u_sun[0]));
#endif
#if FOG
    color = fog(min(color, 1.0), distance, vec4(0.0, 1.0, 1.0, 0.0));
#endif
    o_color = vec4(color, smoothstep(0.0, SHORE, depth));
}
