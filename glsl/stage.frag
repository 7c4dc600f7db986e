in vec4 v_coord$n;
$samplers

vec4 sample_stage$n() {
    vec3 coord = v_coord$n.xyz;
#if $projective
    coord /= v_coord$n.w;
#endif
    return $sample;
}
