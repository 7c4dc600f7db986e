uniform vec3 u_fog;  // end, 1 / (end - start), rate
uniform vec3 u_fog_color;

// `fades_to` is (neutral grey, share of the fog's own colour, whether the material is fogged, unused).
vec3 fog(vec3 color, float depth, vec4 fades_to) {
    float visibility = clamp((u_fog.x - depth) * u_fog.y, 0.0, 1.0);
#if FOG_RATE
    visibility = pow(visibility, u_fog.z);
#endif
    return mix(color, fades_to.x + fades_to.y * u_fog_color, (1.0 - visibility) * fades_to.z);
}
