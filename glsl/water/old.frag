// The client's own liquids. Stage 0 is a frame of the flipbook.

#include "water/ramp.glsl"

Shaded old_water() {
    vec4 body = ramp(along_ramp);
    end_at_the_disc();
    return Shaded(body.rgb, texel0.rgb + sheen * texel0.a, body.a);
}

// Magma and slime.
Shaded molten() {
    end_at_the_disc();
    return Shaded(texel0.rgb * deep.rgb, vec3(0.0), 1.0);
}
