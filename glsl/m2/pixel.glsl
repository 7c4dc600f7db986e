// The client's M2 pixel shaders, in the order of renderer/gx/m2_shaders.py.
// Each gives Shaded(diffuse, emissive, alpha). The pipeline multiplies diffuse and alpha by color0, and adds
// emissive as it is. Nothing is clamped before that, unlike in a chain of fixed-function stages.

flat in vec4 weights;  // of textures 0 to 3
in float edge_fade;    // already multiplied into color0.a once

const vec3 NO_GLOW = vec3(0.0);

// The first texture, with the second doubled over it where the first's alpha is low.
vec3 masked_reflection() { return texel0.rgb * mix(2.0 * texel1.rgb, vec3(1.0), texel0.a); }

vec3 premultiplied(vec4 texel) { return texel.rgb * texel.a; }

vec4 crossfade() {
    return mix(mix(texel0, texel1, clamp(weights[1], 0.0, 1.0)), texel2, clamp(weights[2], 0.0, 1.0));
}

vec3 emblem() { return texel0.rgb * mix(guild_background, texel1.rgb * guild_emblem, texel1.a); }

vec3 bordered_emblem() { return mix(emblem(), texel2.rgb * guild_border, texel2.a); }

// An alpha that is added to the batch's, though the pipeline multiplies the two.
float unscaled(float alpha) { return alpha / max(color0.a, 1e-6); }

Shaded Combiners_Opaque() { return Shaded(texel0.rgb, NO_GLOW, 1.0); }

Shaded Combiners_Mod() { return Shaded(texel0.rgb, NO_GLOW, texel0.a); }

Shaded Combiners_Opaque_Mod() { return Shaded(texel0.rgb * texel1.rgb, NO_GLOW, texel1.a); }

Shaded Combiners_Opaque_Mod2x() { return Shaded(2.0 * texel0.rgb * texel1.rgb, NO_GLOW, 2.0 * texel1.a); }

Shaded Combiners_Opaque_Mod2xNA() { return Shaded(2.0 * texel0.rgb * texel1.rgb, NO_GLOW, 1.0); }

Shaded Combiners_Opaque_Opaque() { return Shaded(texel0.rgb * texel1.rgb, NO_GLOW, 1.0); }

Shaded Combiners_Mod_Mod() { return Shaded(texel0.rgb * texel1.rgb, NO_GLOW, texel0.a * texel1.a); }

Shaded Combiners_Mod_Mod2x() {
    return Shaded(2.0 * texel0.rgb * texel1.rgb, NO_GLOW, 2.0 * texel0.a * texel1.a);
}

Shaded Combiners_Mod_Add() { return Shaded(texel0.rgb, texel1.rgb, texel0.a + texel1.a); }

Shaded Combiners_Mod_Mod2xNA() { return Shaded(2.0 * texel0.rgb * texel1.rgb, NO_GLOW, texel0.a); }

Shaded Combiners_Mod_AddNA() { return Shaded(texel0.rgb, texel1.rgb, texel0.a); }

Shaded Combiners_Mod_Opaque() { return Shaded(texel0.rgb * texel1.rgb, NO_GLOW, texel0.a); }

Shaded Combiners_Opaque_Mod2xNA_Alpha() { return Shaded(masked_reflection(), NO_GLOW, 1.0); }

Shaded Combiners_Opaque_AddAlpha() { return Shaded(texel0.rgb, premultiplied(texel1), 1.0); }

Shaded Combiners_Opaque_AddAlpha_Alpha() {
    return Shaded(texel0.rgb, premultiplied(texel1) * (1.0 - texel0.a), 1.0);
}

Shaded Combiners_Opaque_Mod2xNA_Alpha_Add() {
    return Shaded(masked_reflection(), premultiplied(texel2) * weights[2], 1.0);
}

Shaded Combiners_Mod_AddAlpha() { return Shaded(texel0.rgb, premultiplied(texel1), texel0.a); }

Shaded Combiners_Mod_AddAlpha_Alpha() {
    float brightness = dot(premultiplied(texel1), vec3(0.30, 0.59, 0.11));
    return Shaded(texel0.rgb, premultiplied(texel1) * (1.0 - texel0.a), texel0.a + brightness);
}

Shaded Combiners_Opaque_Alpha_Alpha() {
    return Shaded(mix(mix(texel0.rgb, texel1.rgb, texel1.a), texel0.rgb, texel0.a), NO_GLOW, 1.0);
}

Shaded Combiners_Opaque_Mod2xNA_Alpha_3s() {
    return Shaded(mix(2.0 * texel0.rgb * texel1.rgb, texel2.rgb, texel2.a), NO_GLOW, 1.0);
}

Shaded Combiners_Opaque_AddAlpha_Wgt() { return Shaded(texel0.rgb, premultiplied(texel1) * weights[1], 1.0); }

Shaded Combiners_Mod_Add_Alpha() {
    return Shaded(texel0.rgb, texel1.rgb * (1.0 - texel0.a), texel0.a + texel1.a);
}

Shaded Combiners_Opaque_ModNA_Alpha() {
    return Shaded(texel0.rgb * mix(texel1.rgb, vec3(1.0), texel0.a), NO_GLOW, 1.0);
}

Shaded Combiners_Mod_AddAlpha_Wgt() { return Shaded(texel0.rgb, premultiplied(texel1) * weights[1], texel0.a); }

Shaded Combiners_Opaque_Mod_Add_Wgt() {
    return Shaded(mix(texel0.rgb, texel1.rgb, texel1.a), premultiplied(texel0) * weights[0], 1.0);
}

Shaded Combiners_Opaque_Mod2xNA_Alpha_UnshAlpha() {
    float unshaded = clamp(texel2.a * weights[2], 0.0, 1.0);
    return Shaded(masked_reflection() * (1.0 - unshaded), texel2.rgb * unshaded, 1.0);
}

Shaded Combiners_Mod_Dual_Crossfade() { return Shaded(crossfade().rgb, NO_GLOW, crossfade().a); }

Shaded Combiners_Opaque_Mod2xNA_Alpha_Alpha() {
    vec3 beneath = mix(2.0 * texel0.rgb * texel1.rgb, texel2.rgb, texel2.a);
    return Shaded(mix(beneath, texel0.rgb, texel0.a), NO_GLOW, 1.0);
}

Shaded Combiners_Mod_Masked_Dual_Crossfade() {
    return Shaded(crossfade().rgb, NO_GLOW, crossfade().a * texel3.a);
}

Shaded Combiners_Opaque_Alpha() { return Shaded(mix(texel0.rgb, texel1.rgb, texel1.a), NO_GLOW, 1.0); }

Shaded Guild() { return Shaded(bordered_emblem(), NO_GLOW, texel0.a); }

Shaded Guild_NoBorder() { return Shaded(emblem(), NO_GLOW, texel0.a); }

Shaded Guild_Opaque() { return Shaded(bordered_emblem(), NO_GLOW, 1.0); }

// The two Depth shaders square the edge fade.
Shaded Combiners_Mod_Depth() { return Shaded(texel0.rgb, NO_GLOW, texel0.a * edge_fade); }

// Its colour is not publicly known, so the first texture stands in.
Shaded Illum() { return Shaded(texel0.rgb, NO_GLOW, texel0.a); }

Shaded Combiners_Mod_Mod_Mod_Const() {
    vec4 product = texel0 * texel1 * texel2 * constant_color;
    return Shaded(product.rgb, NO_GLOW, product.a);
}

Shaded Combiners_Mod_Mod_Depth() {
    return Shaded(texel0.rgb * texel1.rgb, NO_GLOW, texel0.a * texel1.a * edge_fade);
}

// Only Wrath has the rest. They follow its fixed-function ops, in which color0 is the first colour so far.

Shaded Combiners_Decal() { return Shaded(vec3(color0.a), texel0.rgb * (1.0 - color0.a), 1.0); }

Shaded Combiners_Fade() { return Shaded(vec3(1.0 - color0.a), texel0.rgb * color0.a, 1.0); }

Shaded Combiners_Add() { return Shaded(vec3(1.0), texel0.rgb, 1.0 + unscaled(texel0.a)); }

Shaded Combiners_Mod2x() { return Shaded(2.0 * texel0.rgb, NO_GLOW, 2.0 * texel0.a); }

Shaded Combiners_Opaque_Add() { return Shaded(texel0.rgb, texel1.rgb, 1.0 + unscaled(texel1.a)); }

Shaded Combiners_Opaque_AddNA() { return Shaded(texel0.rgb, texel1.rgb, 1.0); }

// Wrath's Combiners_Mod_Add. Unlike the later one, it does not fade the second texture's alpha.
Shaded Combiners_Mod_Add_Wrath() { return Shaded(texel0.rgb, texel1.rgb, texel0.a + unscaled(texel1.a)); }

Shaded Combiners_Add_Mod() {
    return Shaded(texel1.rgb, texel0.rgb * texel1.rgb, (1.0 + unscaled(texel0.a)) * texel1.a);
}

Shaded Combiners_Mod2x_Mod2x() {
    return Shaded(4.0 * texel0.rgb * texel1.rgb, NO_GLOW, 4.0 * texel0.a * texel1.a);
}
