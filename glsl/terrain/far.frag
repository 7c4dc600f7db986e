// The far ground. An outline is the client's horizon, in the fog's colour. A coloured tile is lit for each texel.
//
// texel0: the ground's colour, and its gloss
// texel1: the X and Y of its normal; how much of it is under water; and that water's depth, in two halves:
//         a river's runs from 0.5 down to 0, and the ocean's from 0.5 up to 1

in vec2 from_origin;
in vec3 level_light, to_sun, to_eye;
flat in vec2 limits;
flat in uvec4 water_colors;

vec4 unpacked(uint color) {
    return vec4(uvec4(color) >> uvec4(0u, 8u, 16u, 24u) & 255u) / 255.0;
}

Shaded FarGround() {
    float away = length(from_origin);
    if (away < limits.x || away > limits.y) discard;
    if ((texel1.z > 0.5 ? shows_dry_and_wet.y : shows_dry_and_wet.x) == 0.0) discard;
    if (FOG == 1 && colored == 0.0) {
        // In clear air, as from high up, a silhouette would only hide the tiles behind it.
        if (fog_visibility(-eye_position.z) > 0.5) discard;
        return Shaded(vec3(0.0), fog_color, 1.0);
    }

    vec2 slope = (texel1.xy * 255.0 - 128.0) / 127.0;
    vec3 up = vec3(slope, sqrt(max(1.0 - dot(slope, slope), 0.0)));
    vec3 light = level_light + light_diffuse(0) * (max(dot(up, to_sun), 0.0) - max(to_sun.z, 0.0));
    float highlight = pow(max(dot(up, unit(to_sun + unit(to_eye))), 1e-6), 20.0);
    vec3 ground = texel0.rgb * clamp(light, 0.0, 1.0) + light_specular(0) * highlight * texel0.a;

    float depth = texel1.w * 2.0 - 1.0;
    uvec2 ends = depth < 0.0 ? water_colors.xy : water_colors.zw;
    vec4 water = mix(unpacked(ends.x), unpacked(ends.y), abs(depth));
    return Shaded(mix(ground, water.rgb * min(level_light, 1.0) + RIPPLES, water.a * texel1.z), vec3(0.0), 1.0);
}
