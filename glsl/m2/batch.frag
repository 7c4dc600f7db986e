// What a batch's blend mode does with the result of its pixel shader.

#include "alpha_key.glsl"
#include "m2/pixel.glsl"

Shaded shade_batch() {
#if M2_KEYED
    texel0 = keyed_texel(texel0, texture0, coord0.xy);
#endif
    Shaded shaded = M2_PIXEL_SHADER();
#if M2_OPAQUE
    // An opaque surface's alpha is a mask for its reflection, and would make holes when the batch fades.
    shaded.alpha = 1.0;
#endif
#if M2_KEY_BEFORE_FADE
    // The pipeline's own test comes after the fade, and would eat the batch away.
    if (shaded.alpha < alpha_key - 0.5 / 255.0) discard;
#endif
    return shaded;
}
