// Keeps what an alpha key cuts out of a texture equally dense at every distance.
//
// A mip holds the mean alpha of the texels beneath it. Where leaves are thin, that mean is below the key, and
// a far tree goes bare. The largest level passes the key in the right share of pixels however small the
// picture is, and whatever the key, so alpha is read from there.

// `texel` is what the stage sampled, and `sharp` the same place in the largest level.
vec4 keyed_texel(vec4 texel, vec4 sharp) {
    // A mip that is mostly clear has mostly the colour of the gaps, which is black in DXT1.
    return vec4(mix(sharp.rgb, texel.rgb, texel.a), sharp.a);
}
