"""The material of one batch, which never changes, and the animated values that its shader reads."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

import renderer as gx
from renderer.arrays import Array
from renderer.formats.m2.layouts import WRATH
from renderer.formats.m2.model import M2
from renderer.formats.m2.view import Batch, View
from renderer.game.model.animation import MaterialValues
from renderer.game.model.loading import client_of
from renderer.game.model.shader_ids import MAX_TEXTURES, Shading, entry, shadings
from renderer.game.model.shaders import Posing, batch_shader, m2_shader, shader_numbers
from renderer.game.model.skinned_mesh import SkinnedMesh
from renderer.gx.m2_materials import M2BatchFlag, M2Blend, M2MaterialFlag
from renderer.scene.constants import NO_CONSTANTS

WRAP_U, WRAP_V = 0x1, 0x2  # of a texture's flags
STAND_IN = (170, 170, 170, 255)  # for a first texture that is missing
FAINTEST, FULL = 1e-4, 0.99999  # a batch is hidden below the first alpha, and blended below the second

# The values of a batch that has no tracks: colour and alpha, the four weights,
# and two rows of each of the two texture matrices.
STILL_VALUES = np.array([[1, 1, 1, 1]] * 2 + [[1, 0, 0, 0], [0, 1, 0, 0]] * 2, np.float32)


class Tracks(NamedTuple):
    """A batch's indexes into the model's colours, weights and texture transforms. -1 means none."""

    color: int  # gives both colour and alpha
    fade: int  # the weight that multiplies alpha
    weights: tuple[int, ...]  # four, for the pixel shader
    transforms: tuple[int, ...]  # two: of T1 and of T2

    def alpha(self, sampled: MaterialValues) -> Any:
        """The batch's alpha: a number, or an array for the values of several moments."""
        alphas, color, fade = sampled.alphas, self.color, self.fade
        alpha = np.ones(alphas.shape[:-1]) if color < 0 else np.maximum(alphas[..., color], 0)
        if fade >= 0:
            alpha = alpha * sampled.weights[..., fade]
        return np.minimum(alpha, 1.0)

    def values(self, sampled: MaterialValues) -> Array:
        """(..., 6, 4): the rows of STILL_VALUES at the sampled moments, for a draw's data."""
        alpha = self.alpha(sampled)
        values: Array = np.empty((*np.shape(alpha), *STILL_VALUES.shape), np.float32)
        values[...] = STILL_VALUES
        values[..., 0, 3] = alpha
        if self.color >= 0:
            values[..., 0, :3] = sampled.colors[..., self.color, :]
        for n, track in enumerate(self.weights):
            if track >= 0:
                values[..., 1, n] = sampled.weights[..., track]
        for n, track in enumerate(self.transforms):
            if track >= 0:
                rows = sampled.transforms[..., track, :2, :]
                values[..., 2 + 2 * n : 4 + 2 * n, :3] = rows[..., [0, 1, 3]]
        return values


def batch_materials(
    m2: M2, view: View, name: str = "", hidden: Collection[int] = ()
) -> list["BatchMaterial"]:
    """One for each of the view's batches. `name` is the model's, for the materials' labels.

    A layer whose number is `hidden` is not merged into the batch beneath it.
    """
    client, batches = client_of(m2), view.batches
    kept = [n for n, batch in enumerate(batches) if not (batch.layer and n in hidden)]
    shading = dict(zip(kept, shadings(m2, [batches[n] for n in kept], client), strict=True))
    return [
        BatchMaterial(m2, n, batch, shading.get(n) or shadings(m2, [batch], client)[0], name)
        for n, batch in enumerate(batches)
    ]


class BatchMaterial:
    """How a batch is drawn. `set_textures` must come before `material`."""

    def __init__(self, m2: M2, number: int, batch: Batch, shading: Shading, name: str) -> None:
        self.number, self.batch, self.shading, self.shaders = number, batch, shading, shading.shaders
        self.name = f"{name} batch {number}".strip()
        flags, mode = m2.materials[batch.material].tolist()
        if mode >= len(M2Blend):
            raise gx.GxError(f"material {batch.material} has blend mode {mode}; the modes are 0 to 7")
        self.flags, self.mode = M2MaterialFlag(flags & sum(M2MaterialFlag)), M2Blend(mode)
        self.blend: gx.EGxBlend = self.mode.row.blend
        self.solid = self.mode.solid
        self.writes_depth = M2MaterialFlag.NoDepthWrite not in self.flags
        self._grey = self.mode.row.grey
        if self.mode is M2Blend.Mod2x and m2.version < WRATH and batch.layer and shading.is_reflection:
            self._grey = 1.0  # Wrath puts Opaque_Mod2xNA in place of such a layer, which does not halve it
        self._slots = shading.slots[: self.shaders.rows[0].textures]
        self.slots = [slot for slot in self._slots if slot < len(m2.textures)]
        self._wraps = {slot: m2.textures[slot].flags for slot in self.slots}

        self.tracks = _tracks(m2, batch, shading)
        self.stages: list[gx.Stage] = []

    def set_textures(self, textures: Mapping[int, gx.Texture], *, stand_ins: bool = False) -> bool:
        """Make its stages from the textures that were found, and return whether it is to be drawn.

        Without its texture, a solid surface is grey and any other is left out, unless `stand_ins` is set.
        """
        self.stages = []
        if not self._slots:
            return True
        if self._slots[0] not in textures and not stand_ins:
            # A glow, a reflection or a decal gets its shape from its texture, so in grey it is a square.
            glow = self.flags & (M2MaterialFlag.Unlit | M2MaterialFlag.NoDepthWrite)
            if not (self.solid or (self.mode is M2Blend.Alpha and not glow)) or self.batch.layer:
                return False
        found = {n: slot for n, slot in enumerate(self._slots) if slot in textures}
        for n, neutral in enumerate((STAND_IN, *self.shaders.rows[0].neutral)):
            if n in found:
                wrap = bool(self._wraps[found[n]] & WRAP_U), bool(self._wraps[found[n]] & WRAP_V)
                stage = gx.Stage(textures[found[n]], filter=gx.EGxTexFilter.LinearMipLinear, wrap=wrap)
            else:
                stage = self.stages[0] if neutral is None else plain_stage(neutral)
            self.stages.append(stage)
        return True

    @property
    def raster_flags(self) -> int:
        """Those of its flags that decide GL's state, and so whether it can share a GL call."""
        flag = M2MaterialFlag
        return int(self.flags & (flag.TwoSided | flag.NoDepthTest | flag.NoDepthWrite))

    def material(self, fading: bool, mirrored: bool, posing: Posing, more: Mapping[str, Any]) -> gx.Material:
        """Its material. `fading` means that its alpha is below FULL, and `mirrored` a mirroring transform.

        `more` is further shader constants, which describe the draw's data and the baked poses.
        """
        row, flags, (pixel, vertex) = self.mode.row, self.flags, self.shaders.rows
        fading, keyed = fading and self.solid, self.mode is M2Blend.AlphaKey
        keys_before_fade = keyed and (fading or vertex.edge_fade)
        # Most batches have one unanimated texture. The shader has a fast path for them.
        is_plain = vertex.name == "Diffuse_T1" and pixel.name in ("Combiners_Opaque", "Combiners_Mod")
        constants = {
            **shader_numbers(self.shaders),
            "is_plain": is_plain and not more.get("has_values"),
            "is_opaque": self.mode is M2Blend.Opaque or pixel.name == "Combiners_Opaque",
            "is_tinted": row.grey is None,
            "is_two_sided": M2MaterialFlag.TwoSided in flags,
            "keys_before_fade": keys_before_fade,
            "posing": int(posing),
        }
        front = gx.EGxCull.Clockwise if mirrored else gx.EGxCull.CounterClockwise
        return gx.Material(
            row.fading_blend if fading else row.blend,
            self.stages or [plain_stage((255, 255, 255, 255))],
            (self._grey or 1.0,) * 3,
            shader=batch_shader(
                pixel.name, keyed=keyed, only_vertex=vertex.name if posing is Posing.OF_DRAW else None
            ),
            constants={**constants, **more},
            alpha_ref=0 if keys_before_fade else row.alpha_ref,
            lit=self._grey is None and M2MaterialFlag.Unlit not in flags,
            fogged=M2MaterialFlag.Unfogged not in flags,
            cull=gx.EGxCull.Off if M2MaterialFlag.TwoSided in flags else front,
            depth_test=M2MaterialFlag.NoDepthTest not in flags,
            depth_write=self.writes_depth,
            name=self.name,
        )

    def standalone_material(self) -> gx.Material:
        """The material for a user's own draws, which needs nothing in a draw's data."""
        shader = m2_shader(self.shaders.pixel, self.shaders.vertex)
        own = self.material(False, False, Posing.OF_DRAW, {})
        return replace(own, shader=shader, constants=NO_CONSTANTS, alpha_ref=self.mode.row.alpha_ref)


class ModelBatches(NamedTuple):
    """The batches of a model that are drawn, and the mesh that they share."""

    skinned: SkinnedMesh
    batches: list[BatchMaterial]


def _tracks(m2: M2, batch: Batch, shading: Shading) -> Tracks:
    def found(index: int, table: Array) -> int:
        return index if index < len(table) else -1

    count = len(shading.slots)
    weights = tuple(
        found(entry(m2.weight_lookup, batch.weight + n), m2.weights) if n < count else -1
        for n in range(MAX_TEXTURES)
    )
    transforms = tuple(
        -1 if n is None or n >= count else found(shading.transforms[n], m2.transforms)
        for n in shading.shaders.rows[1].matrices
    )
    if m2.version > WRATH and batch.flags & M2BatchFlag.TextureWeights:
        return Tracks(found(batch.color, m2.colors), -1, weights, transforms)
    return Tracks(found(batch.color, m2.colors), weights[0], (-1,) * MAX_TEXTURES, transforms)


@cache
def plain_stage(color: tuple[int, int, int, int]) -> gx.Stage:
    return gx.Stage(gx.Texture.from_array(np.array([[color]], np.uint8)))
