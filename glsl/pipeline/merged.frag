// Culling, the depth test and blending, for merged draws that differ in them. GL keeps the rest.

flat in vec4 v_material[FRAGMENT_ROWS];
#define material(row) v_material[row]

#if BLEND_BY_FETCH
inout vec4 o_color;
#elif BLEND_BY_DUAL_SOURCE
layout(location = 0, index = 0) out vec4 o_color;
layout(location = 0, index = 1) out vec4 o_kept;
#else
out vec4 o_color;
#endif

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
    vec4 constant = stored(material(OUTPUT).zzzz);
    return stored(src * $src_factor) + stored(dst * $dst_factor);
}

void store(vec4 color) {
#if CULLS
    if (material(OUTPUT).w == (gl_FrontFacing ? -1.0 : 1.0)) discard;
#endif
#if TESTS_DEPTH
    vec4 rule = material(DEPTH);  // passes when less, equal, greater; writes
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
