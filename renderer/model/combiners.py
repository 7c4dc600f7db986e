"""From a batch's shader id to the ops and coordinates of its stages."""

from enum import Enum
from typing import NamedTuple

from renderer import GL, EGxTexBlend, EGxTexOp, TexOpRow
from renderer.formats.m2.arrays import Array
from renderer.formats.m2.layouts import CATACLYSM
from renderer.formats.m2.model import HAS_COMBINERS, M2
from renderer.formats.m2.view import Batch

SPECIAL, SECOND_SET, FIRST_SPHERE, SECOND_SPHERE = 0x8000, 0x4000, 0x80, 0x08


class Coords(Enum):
    T1 = 0
    T2 = 1
    Env = 2


class Step(NamedTuple):
    """One stage. Stage n has texture n, if the combiner has that many."""

    color: EGxTexOp | TexOpRow
    alpha: EGxTexOp | TexOpRow = EGxTexOp.PassThru
    grey: float = 0.0  # what GL.CONSTANT reads


class Combiner(NamedTuple):
    coords: tuple[Coords, ...]  # for each texture
    steps: tuple[Step, ...]
    lacking: str = ""  # the combiner that this one stands in for


_LIT, _SO_FAR, _GREY = GL.PRIMARY_COLOR, GL.PREVIOUS, GL.CONSTANT
_T, _U, _V = GL.TEXTURE0, GL.TEXTURE1, GL.TEXTURE2


def _mix(low: GL, high: GL, by_alpha_of: GL, grey: float = 0.0) -> Step:
    return Step(TexOpRow(GL.INTERPOLATE, 1.0, high, low, by_alpha_of), grey=grey)


def _times(source: GL, scale: float = 1.0, other: GL = _SO_FAR) -> Step:
    return Step(TexOpRow(GL.MODULATE, scale, other, source))


def _with_alpha(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    return steps[0]._replace(alpha=EGxTexOp.Mod), *steps[1:]


_PLUS_LIT = Step(TexOpRow(GL.MODULATE_ADD, 1.0, _T, _SO_FAR, _LIT))
_ADD_ALPHA = _mix(_GREY, _U, _U), _PLUS_LIT
# With c the lit colour and t, u and v the textures. Each stage clamps, so any doubling comes last.
SHADERS = {
    # c t mix(2u, 1, t.a)
    "Opaque_Mod2xNA_Alpha": (_mix(_U, _GREY, _T, 0.5), _times(_T), _times(_LIT, 2)),
    # c t + u u.a
    "Opaque_AddAlpha": _ADD_ALPHA,
    "Mod_AddAlpha": _with_alpha(_ADD_ALPHA),
    # c t + u u.a (1 - t.a)
    "Opaque_AddAlpha_Alpha": (_mix(_GREY, _U, _U), _mix(_SO_FAR, _GREY, _T), _PLUS_LIT),
    # c mix(mix(t, u, u.a), t, t.a)
    "Opaque_Alpha_Alpha": (_mix(_T, _U, _U), _mix(_SO_FAR, _T, _T), _times(_LIT)),
    # c t mix(u, 1, t.a)
    "Opaque_ModNA_Alpha": (_mix(_U, _GREY, _T, 1.0), _times(_T), _times(_LIT)),
    # c mix(t, u, u.a)
    "Opaque_Alpha": (_mix(_T, _U, _U), _times(_LIT)),
    # c mix(2 t u, v, v.a)
    "Opaque_Mod2xNA_Alpha_3s": (_times(_U, 2, _T), _mix(_SO_FAR, _V, _V), _times(_LIT)),
}

# The client's table of specials: the pixel shader, and the coordinates of each texture.
SPECIALS: tuple[str, ...] = (
    "Opaque_Mod2xNA_Alpha T1 Env",
    "Opaque_AddAlpha T1 Env",
    "Opaque_AddAlpha_Alpha T1 Env",
    "Opaque_Mod2xNA_Alpha_Add T1 Env T1",
    "Mod_AddAlpha T1 Env",
    "Opaque_AddAlpha T1 T1",
    "Mod_AddAlpha T1 T1",
    "Mod_AddAlpha_Alpha T1 Env",
    "Opaque_Alpha_Alpha T1 Env",
    "Opaque_Mod2xNA_Alpha_3s T1 Env T1",
    "Opaque_AddAlpha_Wgt T1 T1",
    "Mod_Add_Alpha T1 Env",
    "Opaque_ModNA_Alpha T1 Env",
    "Mod_AddAlpha_Wgt T1 Env",
    "Mod_AddAlpha_Wgt T1 T1",
    "Opaque_AddAlpha_Wgt T1 T2",
    "Opaque_Mod_Add_Wgt T1 Env",
    "Opaque_Mod2xNA_Alpha_UnshAlpha T1 Env T1",
    "Mod_Dual_Crossfade T1",
    "Mod_Depth T1",
    "Opaque_Mod2xNA_Alpha_Alpha T1 Env T2",
    "Mod_Mod_EdgeFade T1 T2",
    "Mod_Masked_Dual_Crossfade T1 T2",
    "Opaque_Alpha T1 T1",
    "Opaque_Mod2xNA_Alpha_UnshAlpha T1 Env T2",
    "Mod_Depth Env",
)
WRATH_SPECIALS = 3

# The clients' own Decal and Fade weigh by the alpha so far; the specification's, by the texture's.
_MODEL_OPS = {op: op.row._replace(arg2=GL.PREVIOUS) for op in (EGxTexOp.Decal, EGxTexOp.Fade)}


def combiner(m2: M2, batch: Batch, opaque: bool) -> Combiner:
    """`opaque` says whether the batch's blend mode is 0."""
    count = min(batch.textures, 2)
    if not count:
        return Combiner((), ())
    if batch.shader & SPECIAL:
        return _special(batch.shader, m2.version)
    if m2.version >= CATACLYSM:
        return _from_bits(batch.shader, count)
    # Wrath works each id out again on loading; the stored one is a place in the combiner table, or junk.
    coords = [Coords(min(entry(m2.coord_lookup, batch.coord + n, 0), 2)) for n in range(count)]
    ops = [int(EGxTexBlend.Opaque if opaque else EGxTexBlend.Mod)] * count
    if m2.flags & HAS_COMBINERS:
        if coords[1:] == [Coords.Env]:  # what such a pair has in the table that a converted model has lost
            ops[1] = EGxTexBlend.Mod2x
        ops = [entry(m2.combiners, batch.shader + n, op) & 7 for n, op in enumerate(ops)]
    if opaque:
        ops[0] = EGxTexBlend.Opaque
    return Combiner(tuple(coords), tuple(_step(EGxTexBlend(op)) for op in ops))


def first_alone(combiner: Combiner) -> Combiner:
    """What is left of it without its later textures."""
    first = combiner.steps[0]
    if first.color in {steps[0].color for steps in SHADERS.values()}:
        first = Step(EGxTexOp.Mod, first.alpha)
    return combiner._replace(coords=combiner.coords[:1], steps=(first,))


def entry(lookup: Array, place: int, absent: int = 0xFFFF) -> int:
    return int(lookup[place]) if place < len(lookup) else absent


def _step(blend: EGxTexBlend) -> Step:
    color, alpha = blend.row
    return Step(_MODEL_OPS.get(color, color), alpha)


def _from_bits(shader: int, count: int) -> Combiner:
    first = EGxTexBlend.Mod if shader & 0x70 else EGxTexBlend.Opaque
    second = EGxTexBlend(shader & 7)
    blends = first, EGxTexBlend.Mod if second in (EGxTexBlend.Decal, EGxTexBlend.Fade) else second
    coords = [Coords.T1] * count
    if shader & SECOND_SET:
        coords[-1] = Coords.T2
    for n, bit in enumerate((FIRST_SPHERE, SECOND_SPHERE)[:count]):
        if shader & bit:
            coords[n] = Coords.Env
    return Combiner(tuple(coords), tuple(map(_step, blends[:count])))


def _special(shader: int, version: int) -> Combiner:
    row, rows = shader & ~SPECIAL, SPECIALS
    if version < CATACLYSM:  # which counts from 0x8001; a converted model can still have the later 0x8000
        row, rows = max(row - 1, 0), SPECIALS[:WRATH_SPECIALS]
    if row >= len(rows):
        return Combiner((Coords.T1,), (_step(EGxTexBlend.Mod),), f"{shader:#06x}")
    name, *sources = rows[row].split()
    coords = tuple(Coords[source] for source in sources)
    if name in SHADERS:
        return Combiner(coords, SHADERS[name])
    # A name lists its ops in order, so the longest beginning that is known is the nearest.
    lacking = f"{shader:#06x} ({name})"
    if known := [other for other in SHADERS if name.startswith(f"{other}_")]:
        return Combiner(coords[:2], SHADERS[max(known, key=len)], lacking)
    ops = name.split("_")[: 2 if name.startswith("Mod_Mod_") else 1]
    return Combiner(coords[: len(ops)], tuple(_step(EGxTexBlend[op]) for op in ops), lacking)
