// The pass that picks. In place of its colour, a fragment writes its draw's number, its depth and its normal.

#if SURFACES
uniform ivec3 u_probe;  // the number of the list's first draw, and 1 if all that is blended is left out
flat in int v_draw_number;

// The share of what is behind it that a fragment hides, or the light that it adds if that is more.
float surface_strength(vec4 src) {
    vec4 constant = vec4(constant_alpha()), dst = vec4(0.0);
    vec3 over_black = (src * $src_factor).rgb;
    dst = vec4(1.0);
    vec3 over_white = (src * $src_factor + $dst_factor).rgb;
    vec3 strength = max(abs(1.0 - (over_white - over_black)), over_black);
    return max(strength.r, max(strength.g, strength.b));
}

// gl/surfaces.py reads this. The normal's z is rebuilt from its x and y, and from the sign of the number.
void write_surface(vec4 color) {
    vec3 facing = unit(cross(unit(dFdx(v_eye)), unit(dFdy(v_eye)))) * mat3(view);
    vec3 n = HAS_NORMALS == 1 && v_normal != vec3(0.0) ? unit(v_normal) : facing;
    // The back of a two-sided surface is turned round. The margin spares normals that lie in the surface.
    if (dot(n, facing) < -0.05) n = -n;
#if ALPHA_TEST || !SHADER  // without either, the material is Opaque
    if (blend_option() > LAST_UNBLENDED && (u_probe.y == 1 || surface_strength(color) < MIN_STRENGTH)) discard;
#endif
    float number = float(u_probe.x + v_draw_number + 1);
    o_color = vec4(n.z < 0.0 ? -number : number, -v_eye.z, n.xy);
}
#endif
