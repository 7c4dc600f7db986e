in vec4 v_coord$n;
$samplers

vec4 sample_stage$n() {
    vec3 coord = v_coord$n.xyz;
#if $projective
    // Merged neighbours have a q of 1, give or take interpolation's rounding, which must not move their texels.
    if (abs(v_coord$n.w - 1.0) > 2e-6) coord /= v_coord$n.w;
#endif
    return $sample;
}
