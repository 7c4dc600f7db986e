// What a building's batch does with the result of its pixel shader.

#include "alpha_key.glsl"

in vec3 room_color;
in float outdoor_share;
#if WMO_FADING
flat in float opacity;
#endif

// The sun's reflection. Only later clients have it.
vec3 highlight(float gloss) {
    vec3 to_sun = light_direction(0), halfway = unit(to_sun - unit(eye_position));
    float fresnel = mix(pow(1.0 - clamp(dot(to_sun, halfway), 0.0, 1.0), 5.0), 1.0, gloss);
    float spot = 1.25 * pow(max(dot(eye_normal, halfway), 0.0), 8.0);
    return outdoor_share * light_diffuse(0) * max(dot(eye_normal, to_sun), 0.0) * spot * fresnel;
}

// A direction in eye space as a unit vector along u, along v and out of the surface.
vec3 into_tangent_frame(vec3 direction, vec2 uv) {
    vec3 across = cross(dFdy(eye_position), eye_normal), along = cross(eye_normal, dFdx(eye_position));
    vec3 u = across * dFdx(uv.x) + along * dFdy(uv.x), v = across * dFdx(uv.y) + along * dFdy(uv.y);
    return unit(direction) * mat3(unit(u), unit(v), eye_normal);
}

#include "wmo/pixel.glsl"

// The client draws a transition batch twice: lit from outdoors with SrcAlphaOpaque, then lit as its room is
// with InvSrcAlphaAdd. Their sum is one pass whose light and fog colour are each a mix of the two.
Shaded both_passes(Shaded shaded) {
    float share = min(color0.a * shaded.alpha, 1.0);
    // Each pass is clamped by itself, so light counts only until it makes white.
    vec3 most = max(1.0 - shaded.emissive, 0.0) / max(shaded.diffuse, 1e-6);
    color0 = vec4(mix(clamp(room_color, vec3(0.0), most), min(color0.rgb, most), share), 1.0);
    fragment_fog_color = mix(fog_color, exterior_fog.rgb, exterior_fog.a * share);
    return Shaded(shaded.diffuse, shaded.emissive, 1.0);
}

Shaded shade_batch() {
#if WMO_KEYED
    texel0 = keyed_texel(texel0, sample0(coord0.xy, 0.0));
#endif
    Shaded shaded = WMO_PIXEL_SHADER();
    if (is_transition > 0.0) shaded = both_passes(shaded);
#if WMO_FADING
    // A solid batch's own alpha is no opacity. It only cuts out, which has to be done before the fade.
    if (WMO_KEYED == 1 && color0.a * shaded.alpha < alpha_key - 0.5 / 255.0) discard;
    color0.a = opacity, shaded.alpha = 1.0;
#endif
    return shaded;
}
