"""The glTF material that comes nearest to a Gx material, with the exact state in its `extras`."""

import io
from typing import Any

import numpy as np
from PIL import Image

import renderer as gx
from renderer.formats.mips import bled, hides_only_blank
from renderer.gltf.glb import Document, Json, sanitized
from renderer.records import plain

# glTF takes OpenGL's numbers for these: CLAMP_TO_EDGE and REPEAT, then LINEAR and LINEAR_MIPMAP_LINEAR.
_WRAPS = {gx.EGxTexWrapMode.Clamp: 33071, gx.EGxTexWrapMode.Wrap: 10497}
_FILTERS = {"magFilter": 9729, "minFilter": 9987}
_B = gx.EGxBlend
# glTF blends only by alpha. These modes get a texture that looks nearly the same when it is blended so.
_ADDS = _B.Add, _B.NoAlphaAdd, _B.BlendAdd, _B.ModAdd, _B.InvSrcAlphaAdd, _B.Screen
_MULTIPLIES = {_B.Mod: 1, _B.Mod2x: 2}  # by this, times the texture


class Materials:
    """Adds materials to a document, and each picture only once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._images: dict[tuple[gx.Texture, gx.EGxBlend, bool], int] = {}

    def add(
        self,
        material: gx.Material,
        client: gx.Client,
        record: Json,
        *,
        color: Any = (1, 1, 1, 1),
        stage: int = 0,
        uses_alpha: bool = True,
        lit: bool = True,
    ) -> int:
        """`stage` has the texture to show. `record` goes into the extras, beside the state."""
        blend, color = material.blend, sanitized(color).clip(0, 1)
        surface: Json = {
            "baseColorFactor": [*linear(color[:3]).tolist(), float(color[3])],
            "metallicFactor": 0,
        }
        entry: Json = {
            "name": material.name,
            "pbrMetallicRoughness": surface,
            "doubleSided": not material.cull,
        }
        entry["extras"] = {"gx": plain(material) | {"client": client.name}, **record}
        if (chosen := material.stages[stage]).texture:
            sampler = {"wrapS": _WRAPS[chosen.wrap[0]], "wrapT": _WRAPS[chosen.wrap[1]], **_FILTERS}
            image = self._image(chosen.texture, blend, uses_alpha and blend is not _B.Opaque)
            texture = {"source": image, "sampler": self._document.shared("samplers", sampler)}
            surface["baseColorTexture"] = {"index": self._document.shared("textures", texture)}
        if not color[3]:  # a blended surface with no alpha would still catch highlights in some programs
            entry["alphaMode"] = "MASK"
        elif blend is _B.AlphaKey and color[3] > 0.99:
            key = client.row.alpha_key_ref if material.alpha_ref is None else material.alpha_ref
            entry |= {"alphaMode": "MASK", "alphaCutoff": key / 255}
        elif blend is not _B.Opaque or color[3] <= 0.99:
            entry["alphaMode"] = "BLEND"
        if not (lit and material.lit) or blend in _ADDS:
            entry["extensions"] = {"KHR_materials_unlit": {}}
        if blend not in (_B.Opaque, _B.AlphaKey, _B.Alpha):
            self._document.losses.add(f"the blend mode {blend.name}")
        if len(material.stages) > 1:
            self._document.losses.add("second textures")
        return self._document.shared("materials", entry)

    def _image(self, texture: gx.Texture, blend: gx.EGxBlend, uses_alpha: bool) -> int:
        blend = blend if blend in (*_ADDS, *_MULTIPLIES) else _B.Alpha
        if (key := (texture, blend, uses_alpha)) not in self._images:
            pixels = _for_alpha_blending(texture.to_array(), blend, uses_alpha)
            Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=1)
            view = self._document.view(file.getvalue())
            entry = {"name": texture.name or None, "mimeType": "image/png", "bufferView": view}
            self._images[key] = self._document.add("images", entry)
        return self._images[key]


def linear(color: np.ndarray) -> np.ndarray:
    """The client multiplies colours as they are stored, and glTF multiplies them without their gamma."""
    return np.asarray(color.clip(0, 1) ** 2.2)


def _for_alpha_blending(pixels: np.ndarray, blend: gx.EGxBlend, uses_alpha: bool) -> np.ndarray:
    if blend is _B.Alpha:
        return pixels[..., :3] if not uses_alpha else bled(pixels) if hides_only_blank(pixels) else pixels
    color = pixels[..., :3].astype(np.float32)
    if blend in _MULTIPLIES:  # black, as strongly as it darkens
        color, alpha = 0 * color, 255 - (_MULTIPLIES[blend] * color.mean(axis=2)).clip(0, 255)
    else:  # the same light over black, with no more alpha than that needs
        own = pixels[..., 3] * np.float32(uses_alpha)
        color *= own[..., None] / 255 if blend is _B.Add and uses_alpha else 1
        alpha = np.maximum(color.max(axis=2), own * (blend is _B.BlendAdd))
        color *= 255 / alpha.clip(1e-3)[..., None]
    return np.rint(np.dstack([color, alpha])).astype(np.uint8)
