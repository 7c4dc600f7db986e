"""The M2 pixel shaders as arithmetic, and as fixed-function stages where those can express them."""

import numpy as np

from renderer import GL, TexOpRow


def mix(x, y, f):
    return x + (y - x) * f


def m2_pixels(color, texels, constants):
    """For each shader in the client's order: the textures read, and the colour and alpha before clamping.

    `color` and the four `texels` are arrays of RGBA, from 0 to 1.
    """
    c, t, u, v, _ = (each[..., :3] for each in (color, *texels))
    a, ta, ua, va, ma = (each[..., 3:] for each in (color, *texels))
    w0, w1, w2, _ = constants["texture_weights"]
    g0, g1, g2 = (np.array(constants[f"guild_{part}"]) for part in ("background", "emblem", "border"))
    *K, Ka = constants["constant_color"]
    Q, k, G = t * mix(2 * u, 1, ta), np.minimum(va * w2, 1), t * mix(g0, u * g1, ua)
    X, Xa = mix(mix(t, u, w1), v, min(w2, 1)), mix(mix(ta, ua, w1), va, min(w2, 1))

    # The textures read, the diffuse term, the added term and alpha.
    numbered = {
        "Opaque": (1, t, 0, 1),
        "Mod": (1, t, 0, ta),
        "Opaque_Mod": (2, t * u, 0, ua),
        "Opaque_Mod2x": (2, 2 * t * u, 0, 2 * ua),
        "Opaque_Mod2xNA": (2, 2 * t * u, 0, 1),
        "Opaque_Opaque": (2, t * u, 0, 1),
        "Mod_Mod": (2, t * u, 0, ta * ua),
        "Mod_Mod2x": (2, 2 * t * u, 0, 2 * ta * ua),
        "Mod_Add": (2, t, u, ta + ua),
        "Mod_Mod2xNA": (2, 2 * t * u, 0, ta),
        "Mod_AddNA": (2, t, u, ta),
        "Mod_Opaque": (2, t * u, 0, ta),
        "Opaque_Mod2xNA_Alpha": (2, Q, 0, 1),
        "Opaque_AddAlpha": (2, t, u * ua, 1),
        "Opaque_AddAlpha_Alpha": (2, t, u * ua * (1 - ta), 1),
        "Opaque_Mod2xNA_Alpha_Add": (3, Q, v * va * w2, 1),
        "Mod_AddAlpha": (2, t, u * ua, ta),
        "Mod_AddAlpha_Alpha": (2, t, u * ua * (1 - ta), ta + ua * (u @ [[0.30], [0.59], [0.11]])),
        "Opaque_Alpha_Alpha": (2, mix(mix(t, u, ua), t, ta), 0, 1),
        "Opaque_Mod2xNA_Alpha_3s": (3, mix(2 * t * u, v, va), 0, 1),
        "Opaque_AddAlpha_Wgt": (2, t, u * ua * w1, 1),
        "Mod_Add_Alpha": (2, t, u * (1 - ta), ta + ua),
        "Opaque_ModNA_Alpha": (2, t * mix(u, 1, ta), 0, 1),
        "Mod_AddAlpha_Wgt": (2, t, u * ua * w1, ta),
        "Opaque_Mod_Add_Wgt": (2, mix(t, u, ua), t * ta * w0, 1),
        "Opaque_Mod2xNA_Alpha_UnshAlpha": (3, Q * (1 - k), v * k, 1),
        "Mod_Dual_Crossfade": (3, X, 0, Xa),
        "Opaque_Mod2xNA_Alpha_Alpha": (3, mix(mix(2 * t * u, v, va), t, ta), 0, 1),
        "Mod_Masked_Dual_Crossfade": (4, X, 0, Xa * ma),
        "Opaque_Alpha": (2, mix(t, u, ua), 0, 1),
        "Guild": (3, mix(G, v * g2, va), 0, ta),
        "Guild_NoBorder": (2, G, 0, ta),
        "Guild_Opaque": (3, mix(G, v * g2, va), 0, 1),
        "Mod_Depth": (1, t, 0, ta),
        "Illum": (2, t, 0, ta),
        "Mod_Mod_Mod_Const": (3, t * u * v * K, 0, ta * ua * va * Ka),
        "Mod_Mod_Depth": (2, t * u, 0, ta * ua),
    }
    return {name: (n, c * D + S, a * A) for name, (n, D, S, A) in numbered.items()} | {
        "Decal": (1, mix(t, c, a), a),
        "Fade": (1, mix(c, t, a), a),
        "Add": (1, c + t, a + ta),
        "Mod2x": (1, 2 * c * t, 2 * a * ta),
        "Opaque_Add": (2, c * t + u, a + ua),
        "Opaque_AddNA": (2, c * t + u, a),
        "Mod_Add_Wrath": (2, c * t + u, a * ta + ua),
        "Add_Mod": (2, (c + t) * u, (a + ta) * ua),
        "Mod2x_Mod2x": (2, 4 * c * t * u, 4 * a * ta * ua),
    }


def stage(color, alpha="PassThru", grey=0.0):
    return {"color_op": color, "alpha_op": alpha, "constant": (grey,) * 4}


def lerp(low, high, by):
    return TexOpRow(GL.INTERPOLATE, 1.0, high, low, by)


def times(source, scale=1.0, other=GL.PREVIOUS):
    return TexOpRow(GL.MODULATE, scale, other, source)


T, U, V, LIT, GREY, SO_FAR = GL.TEXTURE0, GL.TEXTURE1, GL.TEXTURE2, GL.PRIMARY_COLOR, GL.CONSTANT, GL.PREVIOUS
PLUS_LIT = TexOpRow(GL.MODULATE_ADD, 1.0, T, SO_FAR, LIT)
BY_BLENDS = """Opaque Mod Add Mod2x Opaque_Opaque Opaque_Mod Opaque_Mod2x Opaque_Mod2xNA Opaque_Add
    Opaque_AddNA Mod_Opaque Mod_Mod Mod_Mod2x Mod_Mod2xNA Mod_AddNA Mod_Add_Wrath Add_Mod Mod2x_Mod2x"""
FIXED_FUNCTION = {name: [{"blend": blend} for blend in name.split("_")[:2]] for name in BY_BLENDS.split()} | {
    "Decal": [stage(lerp(T, SO_FAR, SO_FAR))],
    "Fade": [stage(lerp(SO_FAR, T, SO_FAR))],
    "Mod_Depth": [{"blend": "Mod"}],
    "Mod_Mod_Depth": [{"blend": "Mod"}] * 2,
    "Mod_Mod_Mod_Const": [{"blend": "Mod"}] * 3,
    "Opaque_Mod2xNA_Alpha": [stage(lerp(U, GREY, T), grey=0.5), stage(times(T)), stage(times(LIT, 2))],
    "Opaque_AddAlpha": [stage(lerp(GREY, U, U)), stage(PLUS_LIT)],
    "Mod_AddAlpha": [stage(lerp(GREY, U, U), "Mod"), stage(PLUS_LIT)],
    "Opaque_AddAlpha_Alpha": [stage(lerp(GREY, U, U)), stage(lerp(SO_FAR, GREY, T)), stage(PLUS_LIT)],
    "Opaque_Alpha_Alpha": [stage(lerp(T, U, U)), stage(lerp(SO_FAR, T, T)), stage(times(LIT))],
    "Opaque_ModNA_Alpha": [stage(lerp(U, GREY, T), grey=1.0), stage(times(T)), stage(times(LIT))],
    "Opaque_Alpha": [stage(lerp(T, U, U)), stage(times(LIT))],
    "Opaque_Mod2xNA_Alpha_3s": [stage(times(U, 2, T)), stage(lerp(SO_FAR, V, V)), stage(times(LIT))],
    "Opaque_Mod2xNA_Alpha_Alpha": [
        stage(times(U, 2, T)),
        stage(lerp(SO_FAR, V, V)),
        stage(lerp(SO_FAR, T, T)),
        stage(times(LIT)),
    ],
}
