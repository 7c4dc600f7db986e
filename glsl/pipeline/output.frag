// Writing the fragment. Merged draws that differ in culling, the depth test or blending have those done here.

#if BLEND_BY_FETCH
inout vec4 o_color;
#elif BLEND_BY_DUAL_SOURCE
layout(location = 0, index = 0) out vec4 o_color;
layout(location = 0, index = 1) out vec4 o_kept;
#else
out vec4 o_color;
#endif

#if BLEND_BY_FETCH || BLEND_BY_DUAL_SOURCE
// llvmpipe blends in bytes, rounding each product. Mod2x doubles any error, so its steps are followed.
vec4 stored(vec4 value) {
#if BLEND_IN_BYTES
    return roundEven(value * 255.0) * (1.0 / 255.0);
#else
    return value;
#endif
}

// glBlendFuncSeparate's equation, with the factors of the draw's EGxBlend row.
vec4 blend(vec4 src, vec4 dst) {
    vec4 constant = stored(vec4(constant_alpha()));
    return stored(src * $src_factor) + stored(dst * $dst_factor);
}
#endif

void write_fragment(vec4 color) {
#if CULLS
    if (culled_facing() == (gl_FrontFacing ? -1.0 : 1.0)) discard;
#endif
#if TESTS_DEPTH
    vec4 rule = depth_rule();
    float z = clamp(gl_FragCoord.z, 0.0, 1.0), last = gl_LastFragDepthARM;
    if ((z < last ? rule.x : z == last ? rule.y : rule.z) == 0.0) discard;
    gl_FragDepth = rule.w > 0.0 ? z : last;
#endif
#if BLEND_BY_FETCH
    o_color = blend(stored(color), o_color);
#elif BLEND_BY_DUAL_SOURCE
    // Each row is a straight line in dst, so two points give it: GL adds o_color to dst * o_kept.
    o_color = blend(stored(color), vec4(0.0));
    o_kept = blend(stored(color), vec4(1.0)) - o_color;
#else
    o_color = color;
#endif
}
