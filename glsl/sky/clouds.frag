// Stage 0 has the vapour's normal, and as alpha its thickness.

flat in vec4 cloud_base;
flat in vec3 cloud_shade, cloud_sunlit;
in vec3 to_sun;

Shaded clouds() {
    float thickness = 255.0 * max(texel0.a - 1.0 + cloud_base.w, 0.0);
    float clear = exp2(log2(0.96) * 0.6 * thickness);
    float lit = max(dot(texel0.rgb * 2.0 - 1.0, to_sun), 0.0);
    return Shaded(cloud_base.rgb + cloud_shade * (0.25 + 0.5 * clear) + cloud_sunlit * lit, vec3(0.0), 1.0 - clear);
}
