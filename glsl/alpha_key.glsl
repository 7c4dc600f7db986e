// Keeps what an alpha key cuts out of a texture equally dense at every distance.
//
// A mip holds the mean alpha of the texels beneath it. Where leaves are thin, that mean is below the key, and
// a far tree goes bare. The largest level passes the key in the right share of pixels however small the
// picture is, and whatever the key, so alpha is read from there.

// `texel` is what the stage sampled from `picture` at `uv`.
vec4 keyed_texel(vec4 texel, sampler2D picture, vec2 uv) {
    vec4 sharp = textureLod(picture, uv, 0.0);
    // A mip that is mostly clear has mostly the colour of the gaps, which is black in DXT1.
    return vec4(mix(sharp.rgb, texel.rgb, texel.a), sharp.a);
}
