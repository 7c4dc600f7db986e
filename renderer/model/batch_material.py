"""The material of one batch, at any moment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

import renderer as gx
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import Batch
from renderer.model.animation import Paint
from renderer.model.combiners import Combiner, Coords, combiner, entry, first_alone

_B = gx.EGxBlend
BLENDS = _B.Opaque, _B.AlphaKey, _B.Alpha, _B.NoAlphaAdd, _B.Add, _B.Mod, _B.Mod2x, _B.BlendAdd
UNLIT, UNFOGGED, TWO_SIDED, NO_DEPTH_TEST, NO_DEPTH_WRITE = 0x1, 0x2, 0x4, 0x8, 0x10
WRAP_U, WRAP_V = 0x1, 0x2

# The client's sphere map is OpenGL's, turned half round.
SPHERE = np.array([[-1, 0, 0, 1], [0, -1, 0, 1], [0, 0, 1, 0], [0, 0, 0, 1]], np.float32)
STAND_IN = gx.Texture.from_array(np.full((1, 1, 3), 170, np.uint8))
FAINTEST, FULL = 1e-4, 0.9999


class BatchMaterial:
    def __init__(self, m2: M2, batch: Batch) -> None:
        self.batch = batch
        self._flags, mode = m2.materials[batch.material].tolist()
        if mode >= len(BLENDS):
            raise gx.GxError(f"material {batch.material} has blend mode {mode}; the modes are 0 to 7")
        self.blend: gx.EGxBlend = BLENDS[mode]
        self.solid = self.blend in (_B.Opaque, _B.AlphaKey)
        self.combiner: Combiner = combiner(m2, batch, self.blend is _B.Opaque)
        places = range(min(len(self.combiner.coords), batch.textures))
        slots = [entry(m2.texture_lookup, batch.texture + n) for n in places]
        self.slots = [slot for slot in slots if slot < len(m2.textures)]
        self._wraps = [m2.textures[slot].flags for slot in self.slots]
        self._color = batch.color if batch.color < len(m2.colors) else None
        weight = entry(m2.weight_lookup, batch.weight)
        self._weight = weight if batch.textures and weight < len(m2.weights) else None
        transforms = {
            n: entry(m2.transform_lookup, batch.transform + n)
            for n in places
            if self.combiner.coords[n] is not Coords.Env
        }
        self._transforms = {n: number for n, number in transforms.items() if number < len(m2.transforms)}
        self._textures: list[gx.Texture] = []
        self._stages: list[gx.Stage] = []
        self._last: tuple[object, gx.Material] | None = None

    def set_textures(self, textures: Mapping[int, gx.Texture]) -> bool:
        """Take the textures that were found, and say whether there is anything worth drawing."""
        self._textures = [textures.get(slot, STAND_IN) for slot in self.slots]
        if self.slots and self._textures[0] is STAND_IN:
            # A glow, a reflection or a decal has no shape but its texture's.
            body = self.blend is _B.Alpha and not self._flags & (UNLIT | NO_DEPTH_WRITE)
            if not (self.solid or body) or self.batch.layer:
                return False
        if len(self.slots) < len(self.combiner.coords) or STAND_IN in self._textures[1:]:
            self.combiner = first_alone(self.combiner)
        self._stages = [self._stage(n, None) for n in range(len(self.combiner.steps))]
        return True

    def alpha(self, paint: Paint) -> float:
        alpha = 1.0 if self._color is None else max(paint.alphas[self._color], 0.0)
        return float(min(alpha if self._weight is None else alpha * paint.weights[self._weight], 1.0))

    def material(self, paint: Paint, alpha: float, client: gx.Client) -> gx.Material:
        """The same object for as long as nothing in it changes, which saves the device its work."""
        color = [1.0, 1.0, 1.0] if self._color is None else paint.colors[self._color].tolist()
        matrices = {n: paint.transforms[number].tolist() for n, number in self._transforms.items()}
        key = color, alpha, matrices, client
        if (last := self._last) is None or last[0] != key:
            stages = [self._stage(n, matrices[n]) if n in matrices else s for n, s in enumerate(self._stages)]
            last = self._last = key, self._material(stages, color, alpha, client)
        return last[1]

    def _material(
        self, stages: list[gx.Stage], color: list[float], alpha: float, client: gx.Client
    ) -> gx.Material:
        blend, flags = self.blend, self._flags
        ref: int | None = 0 if blend is _B.Opaque else 1
        if blend is _B.AlphaKey:
            ref = None if alpha >= FULL else max(1, round(client.row.alpha_key_ref * alpha))
        if blend in (_B.Mod, _B.Mod2x):
            # Wrath folds a reflection layer into the batch below it as Mod2xNA, which does not halve it.
            reflection = self.batch.layer > 0 and self.combiner.coords == (Coords.Env,)
            color, flags = [1.0 if blend is _B.Mod or reflection else 0.5] * 3, flags | UNLIT
        return gx.Material(
            _B.Alpha if self.solid and alpha < FULL else blend,
            stages,
            (*color, alpha),
            alpha_ref=ref,
            lit=not flags & UNLIT,
            fogged=not flags & UNFOGGED,
            cull=not flags & TWO_SIDED,
            depth_test=not flags & NO_DEPTH_TEST,
            depth_write=not flags & NO_DEPTH_WRITE,
        )

    def _stage(self, n: int, matrix: object) -> gx.Stage:
        step = self.combiner.steps[n]
        options: dict[str, Any] = {
            "color_op": step.color,
            # An opaque surface's alpha is a mask for its reflection, and would make holes when it fades.
            "alpha_op": gx.EGxTexOp.PassThru if self.blend is _B.Opaque else step.alpha,
            "constant": (step.grey,) * 4,
        }
        if n >= len(self.combiner.coords):
            return gx.Stage(None, **options)
        if (coords := self.combiner.coords[n]) is Coords.Env:
            options |= {"texgen": gx.EGxTexGen.Sphere, "matrix": SPHERE}
        else:
            options |= {"coord_set": coords.value, "matrix": matrix}
        wrap = bool(self._wraps[n] & WRAP_U), bool(self._wraps[n] & WRAP_V)
        return gx.Stage(self._textures[n], filter=gx.EGxTexFilter.LinearMipLinear, wrap=wrap, **options)
