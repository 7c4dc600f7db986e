"""Pixels in one of the client's formats."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any, NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from renderer import validate
from renderer.errors import GxError
from renderer.formats.pixels import decode
from renderer.gx.texture import EGxTexFormat, EGxTexTarget
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.scene import edits

if TYPE_CHECKING:
    from pathlib import Path

    import renderer as gx
    from renderer.files.disk import StrPath
    from renderer.files.lookup import DataLike
    from renderer.files.search import SourceLike
    from renderer.scene_options import SceneFields

COLOR_FORMATS = frozenset(f for f in EGxTexFormat if EGxTexFormat.Abgr8888 <= f <= EGxTexFormat.Dxt5)
RENDERABLE = (EGxTexFormat.Abgr8888, EGxTexFormat.Gr1616F, EGxTexFormat.R32F, EGxTexFormat.D24X8)


class Region(NamedTuple):
    """A box of texels in one level. A layer is a cube's face or a volume's slice."""

    level: int
    x: int
    y: int
    layer: int
    width: int
    height: int
    layers: int


class Texture(validate.ReadOnly):
    """A picture in one of the client's texture formats, with its mip levels.

    `data` is one level's bytes, or a list of them, largest first; rows run from the top.

    A cube map's level is its faces +X, -X, +Y, -Y, +Z, -Z in turn. A volume's `size` has three numbers.
    With no data, the texture is for a device to draw into. `opaque` makes alpha read as 1.
    `format`, `size`, `target` and `opaque` can be read as attributes. `name` is a label, which can be set.
    """

    name = ""  # a label for the viewer and for probes, such as the file's name
    _SETTABLE = ("name",)

    def __init__(
        self,
        format: EGxTexFormat | int | str,
        size: Sequence[int],
        data: Any = None,
        *,
        target: EGxTexTarget | int | str = EGxTexTarget.Tex2d,
        opaque: bool = False,
    ) -> None:
        self.format, self.target, self.opaque = EGxTexFormat.of(format), EGxTexTarget.of(target), bool(opaque)
        sides = 3 if self.target is EGxTexTarget.Volume else 2
        self.size = validate.integers("a texture's size", size, sides, 1, MAX_TEXTURE_SIDE)
        chain = [] if data is None else list(data) if isinstance(data, list | tuple) else [data]
        self._check(len(chain))
        self._levels = [self._blocks_of(stored, self._whole(n)) for n, stored in enumerate(chain)]
        self._has_mips = len(chain) > 1  # stays true after an update, when the device generates them
        self._paths: tuple[Path, ...] = ()  # the file on disk that it was read from, if any
        self._file_facts: dict[str, Any] | None = None  # for `gx.describe`, if it was opened from a file
        self._revision = 0
        self._recent: deque[Region | None] = deque(maxlen=64)  # None: the format or the levels changed
        self._is_made = True

    def _check(self, levels: int) -> None:
        self.format.byte_size(1, 1)
        if not self.target.gl:
            raise GxError(f"{self.target.client_name} has no OpenGL target; use GxTex_2d")
        if self.target is EGxTexTarget.CubeMap and self.width != self.height:
            raise GxError(f"a cube map's faces must be square, not {self.width}x{self.height}")
        if self.target is EGxTexTarget.Volume and self.format is EGxTexFormat.D24X8:
            raise GxError("OpenGL has no depth volumes; use R32F")
        most = 1 if self.target is EGxTexTarget.Rectangle else max(self.size).bit_length()
        if levels > most:
            raise GxError(
                f"{levels} levels were given; a {self.target.name} of {self.size} has at most {most}"
            )
        if not levels and (self.format not in RENDERABLE or self._layered):
            names = ", ".join(format.name for format in RENDERABLE)
            raise GxError(
                f"a texture with no data is one to draw into, so it must be flat and one of {names}"
            )

    @classmethod
    def open(cls, path: SourceLike, *, data: DataLike = ()) -> Self:
        """A BLP with all its levels, or any picture that Pillow opens: on disk, else by name in `data`."""
        from renderer.files.file import File  # a program that makes its own textures need not load these
        from renderer.files.pictures import read_described_picture
        from renderer.files.search import Search

        file = path if isinstance(path, File) else Search.of(path, data).file
        picture, facts = read_described_picture(file)
        texture = cls(picture.format, (picture.width, picture.height), picture.levels, opaque=picture.opaque)
        texture.name, texture._paths = file.base_name, (file.holder,) if file.holder else ()
        texture._file_facts = facts
        return texture

    @classmethod
    def from_array(cls, pixels: ArrayLike, *, target: EGxTexTarget | int | str = EGxTexTarget.Tex2d) -> Self:
        """From (height, width, 3 or 4) bytes or floats in 0..1; a cube or volume has its layers in front."""
        target = EGxTexTarget.of(target)
        stack = _rgba_layers(pixels)
        layers, height, width = stack.shape[:3]
        size = (width, height, layers) if target is EGxTexTarget.Volume else (width, height)
        return cls(EGxTexFormat.Abgr8888, size, stack, target=target)

    @property
    def width(self) -> int:
        return self.size[0]

    @property
    def height(self) -> int:
        return self.size[1]

    @property
    def levels(self) -> int:
        """How many levels are stored; 0 for a texture to draw into."""
        return len(self._levels)

    @property
    def _layered(self) -> bool:
        return self.target in (EGxTexTarget.CubeMap, EGxTexTarget.Volume)

    def _whole(self, level: int) -> Region:
        """All of one level."""
        width, height, depth = (*self.size, 1)[:3]
        layers = 6 if self.target is EGxTexTarget.CubeMap else depth >> level or 1
        return Region(level, 0, 0, 0, width >> level or 1, height >> level or 1, layers)

    def to_array(self, level: int = 0) -> NDArray[Any]:
        """RGBA, top row first: uint8, or float32 for the signed, float and depth formats."""
        pixels = self._decoded(self._whole(self._stored_level(level)))
        return pixels if self._layered else pixels[0]

    def save(self, path: StrPath, *, encoding: str | None = None, resize: bool = False) -> None:
        """Write a .blp file that the client loads, or the largest level as a .png or another picture.

        `encoding` is "dxt1", "dxt3", "dxt5", "palette" or "bgra"; by default the alpha and the path decide.
        `resize` scales it to the nearest size that the client loads, where it would be refused.
        """
        from renderer.files.textures import write_texture
        from renderer.formats.picture import Picture

        self._stored_level(0)
        if self._layered or self.format not in COLOR_FORMATS:
            raise GxError(
                f"only a flat colour texture can be saved, not a {self.format.name} {self.target.name}"
            )
        picture = Picture(self.format, self.width, self.height, tuple(map(_bytes, self._levels)), self.opaque)
        write_texture(path, picture, encoding=encoding, resize=resize)

    def scene(
        self,
        camera: gx.Camera | None = None,
        *,
        size: Sequence[int] | None = None,
        angle: Sequence[float] | None = None,
        turntable: bool = False,
        blend: gx.EGxBlend | int | str = "Alpha",
        stages: Sequence[gx.Stage] = (),
        over: Texture | None = None,
        **fields: Unpack[SceneFields],
    ) -> gx.Scene:
        """The texture in one blend mode, over coloured bands or the picture `over`. `stages` follow its own.

        It fits the picture from every side, so the view is the same for a `turntable`.
        """
        from renderer.sheets.preview import texture_scene

        return texture_scene(self, camera, angle, turntable, blend, stages, over, {**fields, "size": size})

    def update(
        self,
        pixels: Any,
        x: int = 0,
        y: int = 0,
        *,
        layer: int = 0,
        level: int | None = None,
        size: Sequence[int] | None = None,
    ) -> None:
        """Write an array, as `from_array` takes it, with its top left at (x, y).

        With `size`, `pixels` is bytes in the texture's own format. With no `level`, the largest is written
        and the stored smaller ones, now stale, are replaced by generated ones.
        """
        number = self._stored_level(level or 0)
        if size is None:
            if self.format not in COLOR_FORMATS:
                raise GxError(f"a {self.format.name} texture is updated with its own bytes and their size")
            pixels = _rgba_layers(pixels)
            extent = pixels.shape[2::-1]
        else:
            extent = (*validate.size("size", size), 1)
        corner = (
            validate.integer("x", x, 0),
            validate.integer("y", y, 0),
            validate.integer("layer", layer, 0),
        )
        region = Region(number, *corner, *extent)
        self._check_inside(region, side=1 if size is None else self.format.row.block_side)
        before = self.format, self.opaque, self.levels
        if size is not None:
            pixels = self._blocks_of(pixels, region)
        if level is None:
            del self._levels[1:]
        if size is None and (self.format is not EGxTexFormat.Abgr8888 or self.opaque):
            self._levels = [self._decoded(self._whole(n)) for n in range(self.levels)]
            validate.set_fields(self, format=EGxTexFormat.Abgr8888, opaque=False)
        self._levels[number] = np.require(self._levels[number], requirements="W")
        self._stored(region)[...] = pixels
        self._recent.append(region if before == (self.format, self.opaque, self.levels) else None)
        self._revision += 1
        edits.note(self)

    def _snapshot(self) -> Self:
        """A copy-on-write copy: the pixels are shared until this texture is updated."""
        for level in self._levels:
            level.flags.writeable = False
        frozen = object.__new__(type(self))
        frozen.__dict__.update(self.__dict__, _levels=self._levels.copy(), _recent=self._recent.copy())
        return frozen

    def _changes_since(self, revision: int) -> list[Region] | None:
        """The regions written since, or None where all of the texture must be read again."""
        count = self._revision - revision
        regions = [region for region in list(self._recent)[len(self._recent) - count :] if region]
        return regions if len(regions) == count else None

    def _stored(self, region: Region) -> NDArray[np.uint8]:
        """A view of the region's bytes: (layers, rows of blocks, blocks, bytes)."""
        side = self.format.row.block_side
        rows = slice(region.y // side, -(-(region.y + region.height) // side))
        columns = slice(region.x // side, -(-(region.x + region.width) // side))
        return self._levels[region.level][region.layer : region.layer + region.layers, rows, columns]

    def _decoded(self, region: Region) -> NDArray[Any]:
        """The region as (layers, height, width, RGBA)."""
        layers = [
            decode(self.format, region.width, region.height, _bytes(layer), opaque=self.opaque)
            for layer in self._stored(region)
        ]
        return layers[0][None] if len(layers) == 1 else np.stack(layers)

    def _stored_level(self, level: int) -> int:
        if not self._levels:
            raise GxError("this texture's pixels are on the device; call device.read() inside render_to")
        return validate.integer("level", level, 0, self.levels - 1)

    def _check_inside(self, region: Region, side: int) -> None:
        ends = zip(region[1:4], region[4:], self._whole(region.level)[4:], strict=True)
        for axis, (start, length, limit) in zip(("x", "y", "layer"), ends, strict=True):
            end = start + length
            if end > limit:
                raise GxError(f"the update ends at {axis} = {end}, but level {region.level} ends at {limit}")
            if axis != "layer" and (start % side or (end % side and end != limit)):
                raise GxError(f"{self.format.name} is updated in whole blocks of {side}x{side} texels")

    def _blocks_of(self, data: Any, region: Region) -> NDArray[np.uint8]:
        stored = validate.raw_bytes("texture data", data)
        _, side, block = self.format.row
        rows, columns = -(-region.height // side), -(-region.width // side)
        wanted = region.layers * rows * columns * block
        if len(stored) != wanted:
            raise GxError(
                f"{region.layers} layer(s) of {region.width}x{region.height} {self.format.name} "
                f"(level {region.level}) take {wanted} bytes, not {len(stored)}"
            )
        return np.ndarray((region.layers, rows, columns, block), np.uint8, stored)

    def __copy__(self) -> Self:
        """With pixels of its own, since `update` writes them in place."""
        return deepcopy(self)

    def __repr__(self) -> str:
        return f"<Texture {self.format.name} {'x'.join(map(str, self.size))}, {self.levels} levels>"


def _bytes(blocks: NDArray[np.uint8]) -> bytes:
    """The blocks' bytes, with no copy where they are still those that the texture was made from."""
    owner: Any = blocks
    while isinstance(owner, np.ndarray):
        owner = owner.base
    return owner if isinstance(owner, bytes) and len(owner) == blocks.nbytes else blocks.tobytes()


def _rgba_layers(pixels: ArrayLike) -> NDArray[np.uint8]:
    values = validate.array("pixels", pixels)
    if values.ndim not in (3, 4) or values.shape[-1] not in (3, 4):
        raise GxError(f"pixels must have shape (height, width, 3 or 4), not {values.shape}")
    validate.size("a texture's size", values.shape[-2:-4:-1])
    values = validate.unit_bytes("pixels", values if values.ndim == 4 else values[None])
    if values.shape[-1] == 3:
        values = np.concatenate([values, np.full_like(values[..., :1], 255)], axis=-1)
    return values
