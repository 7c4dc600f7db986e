// The colour and alpha of a liquid, from its shore at 0 to its depths at 1.

flat in vec4 shallow, deep, look;
in float along_ramp;  // as the vertices store it
in vec2 in_disc;

#define sheen look.x      // how much of the flipbook's alpha is added as light
#define last_step look.y  // the client's ramp has 64 steps, and the ocean's last is darker

// Beyond a map's detailed ground, its liquids are painted on the far ground. Call it after reading textures.
void end_at_the_disc() {
    if (dot(in_disc, in_disc) > 1.0) discard;
}

vec4 ramp(float along) {
    vec4 body = mix(shallow, deep, clamp(along, 0.0, 1.0));
    return vec4(body.rgb * mix(1.0, last_step, clamp(along * 63.0 - 62.0, 0.0, 1.0)), body.a);
}
