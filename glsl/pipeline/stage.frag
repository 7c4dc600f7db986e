in vec4 v_coord$n;

#if $read_by_level
vec4 sample$n(vec2 uv, float level) { return $at_level; }
#endif

void sample_stage$n() {
    coord$n = v_coord$n;
#if $projective
    // Merged neighbours have a q of 1, give or take interpolation's rounding, which must not move their texels.
    if (abs(coord$n.w - 1.0) > 2e-6) coord$n /= coord$n.w;
#endif
    // Every sampler is read before one is chosen, because texture() is undefined under a branch.
    $samples
    texel$n = $texel;
}
