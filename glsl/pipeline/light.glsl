// Per-vertex lighting in eye space, with a local viewer and no global ambient.

uniform vec4 u_lights[5 * MAX_LIGHTS];  // place, ambient, diffuse, specular, attenuation

void add_light(int n, bool point, Vertex v, inout vec3 shade, inout vec3 shine) {
    vec3 to_light = u_lights[5 * n].xyz;
    float strength = 1.0;
    if (point) {
        to_light -= v.eye.xyz;
        float d = length(to_light);
        strength = 1.0 / max(dot(u_lights[5 * n + 4].xyz, vec3(1.0, d, d * d)), 1e-12);
        to_light = unit(to_light);
    }
    float facing = max(dot(v.normal, to_light), 0.0);
    shade += strength * (u_lights[5 * n + 1].rgb + facing * u_lights[5 * n + 2].rgb);
#if SPECULAR_TERM
    float alignment = max(dot(v.normal, unit(to_light - unit(v.eye.xyz))), 1e-30);  // pow(0, 0) is undefined
    if (facing > 0.0) shine += strength * pow(alignment, material(SPECULAR).w) * u_lights[5 * n + 3].rgb;
#endif
}

// The vertex colour is both the ambient and the diffuse material.
void light(Vertex v, inout vec3 color, inout vec3 highlights) {
    vec3 shade = vec3(0.0), shine = vec3(0.0);
    $each_light
    vec4 emissive = material(EMISSIVE);  // w: whether the material is lit
    if (emissive.w > 0.0) {
        color = emissive.rgb + color * shade;
        highlights += shine;
    }
}
