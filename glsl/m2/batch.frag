// What a batch's blend mode does with the result of its pixel shader. game/model/shaders.py gives the constants.

#include "alpha_key.glsl"
#include "m2/pixel.glsl"

Shaded shade_batch() {
#if M2_KEYED
    texel0 = keyed_texel(texel0, sample0(coord0.xy, 0.0));
#endif
    Shaded shaded = M2_PIXEL_SHADER;
    // An opaque surface's alpha is a mask for its reflection, and would make holes when the batch fades.
    if (is_opaque > 0.0) shaded.alpha = 1.0;
#if M2_KEYED
    // The pipeline's own test comes after a fade, and would eat the batch away.
    if (keys_before_fade > 0.0 && shaded.alpha < alpha_key - 0.5 / 255.0) drop_fragment();
#endif
    return shaded;
}
