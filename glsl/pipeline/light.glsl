// Per-vertex lighting in eye space, with a local viewer and no global ambient.

vec3 light_highlights = vec3(0.0);  // the specular term, which `lighting` leaves here

vec3 one_light(int n, bool point, Vertex v) {
    vec3 to_light = light_direction(n);
    float strength = 1.0;
    if (point) {
        to_light -= v.eye.xyz;
        float d = length(to_light);
        strength = 1.0 / max(dot(light_attenuation(n), vec3(1.0, d, d * d)), 1e-12);
        to_light = unit(to_light);
    }
    float facing = max(dot(v.normal, to_light), 0.0);
#if SPECULAR_TERM
    float alignment = max(dot(v.normal, unit(to_light - unit(v.eye.xyz))), 1e-30);  // pow(0, 0) is undefined
    if (facing > 0.0) light_highlights += strength * pow(alignment, material_shininess()) * light_specular(n);
#endif
    return strength * (light_ambient(n) + facing * light_diffuse(n));
}

// The ambient and diffuse terms of all the lights. On a device with no lights it is white.
vec3 lighting(Vertex v) {
#if LIT
    vec3 sum = vec3(0.0);
    $each_light
    return sum;
#else
    return vec3(1.0);
#endif
}
