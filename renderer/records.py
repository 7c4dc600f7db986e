"""What is inside a model or a building, as read-only records. `gx.describe` gives the same as plain values.

Lengths are in yards and times in seconds. A record's `number` is its place in its file, counted from 0.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum, Flag
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import renderer as gx
from renderer.arrays import finite
from renderer.gx.blend import EGxBlend
from renderer.gx.m2_materials import M2Blend, M2MaterialFlag
from renderer.gx.wmo import WmoShader
from renderer.scene.material import Material
from renderer.scene.shader import Shader
from renderer.scene.texture import Texture

Vector = tuple[float, ...]
Floats = NDArray[np.floating[Any]]

# For a field that `gx.describe` leaves out, since it needs decoded textures or would not fit a table.
_NOT_DESCRIBED = {"described": False}


@dataclass(frozen=True)
class Batch:
    """One draw of a model: a range of `model.mesh.indices`, and how it is shaded."""

    number: int
    geoset: int
    visible: bool  # whether its geoset is shown, unless `with_batch` says otherwise
    shown: bool  # as `visible`, but False for a layer that the client merges into the batch beneath it
    first: int  # of the mesh's indices
    triangles: int
    priority: int
    layer: int
    textures: tuple[int, ...]  # places in `model.textures`
    blend: M2Blend
    shader_id: int
    pixel_shader: str | None  # None for a merged layer
    vertex_shader: str | None
    flags: M2MaterialFlag
    batch_flags: int
    # Its textures, shaders and Gx state. It is None unless the batch is drawn.
    material: Material | None = field(compare=False, metadata=_NOT_DESCRIBED)
    # In a model of over 256 bones, the bone that each of its vertices' `blend_indices` stands for.
    bone_palette: tuple[int, ...] | None = field(compare=False, metadata=_NOT_DESCRIBED)


class BatchValues(NamedTuple):
    """What an animation decides about each of a model's batches at one time."""

    colors: Floats  # (batches, 4): RGBA that multiplies the batch. With an alpha of 0 it is not drawn.
    texture_matrices: Floats  # (batches, 2, 2, 3): for each set of coordinates, from (u, v, 1) to (u, v)


@dataclass(frozen=True)
class TextureSlot:
    """One entry in a model's list of textures."""

    number: int
    type: int  # 0 if the model names the file; otherwise the game supplies it
    type_name: str | None
    flags: int  # 1 repeats it along u, and 2 along v
    name: str | None
    guessed: bool
    file: str | None  # where it was found; None if it was not, or if a Texture took its place
    # None if it is missing, or if nothing that is shown uses it.
    texture: Texture | None = field(compare=False, metadata=_NOT_DESCRIBED)


@dataclass(frozen=True)
class Sequence:
    """One of a model's animations."""

    number: int
    name: str
    id: int  # the game's, which is a row of AnimationData
    variation: int
    seconds: float
    external: bool  # whether its keys are in an .anim file
    missing_file: str | None


@dataclass(frozen=True)
class Bone:
    """One bone. It scales and turns about its pivot, is moved, and then follows its parent."""

    number: int
    parent: int | None
    pivot: Vector  # in the model's space, at rest
    key_bone: int | None  # the id by which the client finds it
    name: str | None  # of that key bone
    flags: int
    billboard: bool  # whether it turns to face the camera


class Track(NamedTuple):
    """The keys of one value in one animation. There is always at least one."""

    times: Floats  # (keys,). In a file from before Wrath, the first and last can lie outside the animation.
    values: Floats  # (keys, 3), or (keys, 4) for a rotation, which is a quaternion as x, y, z, w
    smooth: bool  # if not, each key holds until the next
    loop: float | None  # the length of the global sequence that it follows in place of the animation


class BoneTracks(NamedTuple):
    """How one bone moves in one animation."""

    translation: Track
    rotation: Track
    scale: Track
    pivot: Vector  # the bone's own, except in an animation that is borrowed from a parent skeleton


@dataclass(frozen=True)
class Attachment:
    """A point that another model can hang on."""

    id: int
    name: str
    bone: int  # -1 for none
    position: Vector  # in the model's space, at rest


@dataclass(frozen=True)
class Camera:
    """One of a model's own cameras, before any animation moves it."""

    number: int
    type: int  # 0 is a portrait, 1 shows the whole figure, and -1 is any other
    eye: Vector
    target: Vector
    near: float
    far: float


@dataclass(frozen=True)
class Emitter:
    """A source of particles. A pair of numbers is the least and the most in the model's first sequence."""

    number: int
    visible: bool
    type: str
    blend: M2Blend
    textures: tuple[int, ...]  # places in `model.textures`
    model: str | None  # that each particle is
    child_model: str | None  # whose emitters each particle carries
    bone: int
    rate: Vector  # particles a second
    bursts: bool
    life: Vector
    speed: Vector
    gravity: Vector  # downward, in yards a second squared
    flags: int
    # These three are a particle's at its birth, at the middle key of its life, and at its death.
    color: tuple[Vector, ...] = field(metadata=_NOT_DESCRIBED)
    alpha: Vector = field(metadata=_NOT_DESCRIBED)
    size: Vector = field(metadata=_NOT_DESCRIBED)  # half its width


@dataclass(frozen=True)
class Ribbon:
    """A strip that a bone leaves behind. It is drawn once for each of its textures."""

    number: int
    visible: bool
    blends: tuple[M2Blend, ...]
    textures: tuple[int, ...]
    bone: int
    rate: float  # edges a second
    life: float


@dataclass(frozen=True)
class MissingFile:
    """A file that a model needs, and that was not found."""

    kind: str  # "skin", "skeleton", "animation", "texture" or "model"
    name: str


@dataclass(frozen=True)
class Group:
    """A room of a building, or a part of its outside. One whose file is missing has nothing in it."""

    number: int
    name: str
    file: str | None
    indoor: bool
    flags: int
    vertices: int
    batches: int
    doodads: int
    leads_to: tuple[int, ...]  # the groups beyond its portals
    liquid_type: int | None
    box: tuple[Vector, ...] | None  # the least and the greatest x, y and z


@dataclass(frozen=True)
class BuildingMaterial:
    """One of a building's materials, as its file has it."""

    number: int
    shader: WmoShader
    blend: EGxBlend | int  # a plain number only in a damaged file
    flags: int
    textures: tuple[str | int, ...]  # names, or file ids


@dataclass(frozen=True)
class BuildingBatch:
    """One draw of a building: a range of `building.mesh.indices`, in one group and one material."""

    group: int
    first: int
    triangles: int
    material_number: int  # its place in `building.materials`
    material: Material  # its textures and Gx state


@dataclass(frozen=True)
class BuildingDoodad:
    """A model that furnishes a building."""

    number: int
    name: str | int  # of its model, or its file id
    sets: tuple[int, ...]  # the doodad sets that hold it
    groups: tuple[int, ...]  # those that list it; the client shows it only with one of them
    transform: Floats = field(compare=False)  # (4, 4), into the building's space
    model: "gx.Model | None"  # None if it is missing, or if no group lists it


def rounded(values: Any, digits: int = 4) -> Vector:
    """Numbers as they are shown to people. JSON has no NaN and no infinity, so those become 0."""
    return tuple(round(value, digits) + 0.0 for value in finite(np.asarray(values, np.float64)).tolist())


def plain(value: Any) -> Any:
    """A record, or any value in one, as the dicts, lists and names that JSON can hold.

    A texture or a shader is given by its name, and a number that is not finite becomes None.
    """
    if isinstance(value, Flag):
        return [each.name for each in value]
    if isinstance(value, Enum | Texture | Shader):
        return value.name
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    elif is_dataclass(value):
        described = (each.name for each in fields(value) if each.metadata.get("described", True))
        value = {name: getattr(value, name) for name in described}
    elif hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, tuple | list):
        return [plain(each) for each in value]
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value
