"""A material's whole shaders, for a renderer of your own. Needs no context."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from renderer import validate
from renderer.gl.programs import export
from renderer.gl.programs.keys import Drawing, FrameKey, MeshKey, material_key, program_key
from renderer.gl.programs.uniforms import material_rows
from renderer.gl.translate import alpha_ref_in_force
from renderer.gx.client import Client
from renderer.gx.vertex import EGxVertexAttrib, EGxVertexBufferFormat
from renderer.limits import MAX_LIGHTS
from renderer.scene.buffer import Buffer
from renderer.scene.light import Light
from renderer.scene.material import Material

_SUN = Light(direction=(0, 0, -1))


class ProgramSource(NamedTuple):
    """Two complete shaders, and the values of those uniforms that the material and the client decide."""

    vertex: str
    fragment: str
    uniforms: dict[str, Any]  # numbers and lists; a matrix is a list of its rows


def material_glsl(
    material: Material,
    format: EGxVertexBufferFormat | int | str = EGxVertexBufferFormat.PNCT2,
    *,
    client: Client | int | str = Client.LEGION,
    lights: Sequence[Light] | None = (_SUN,),
    fog: bool = True,
    skinned: bool = False,
    es: bool = False,
) -> ProgramSource:
    """The shaders that a device compiles for the material and a mesh of this format, less what is unused.

    Of the `lights`, only their number and kinds matter. None leaves lighting out, as on a device.
    `es` gives GLSL ES 3.00, for WebGL 2, in place of GLSL 3.30.
    """
    validate.instance("material", material, Material)
    format, client = EGxVertexBufferFormat.of(format), Client.of(client)
    if skinned and EGxVertexAttrib.BlendIndices not in format.attributes:
        raise validate.wrong("the format of a skinned mesh", "one with bones, such as PBNT2", format.name)
    points = None
    if lights is not None:
        points = tuple(
            light.direction is None for light in validate.instances("lights", lights, Light, MAX_LIGHTS)
        )
    alpha_ref = alpha_ref_in_force(material, client)
    shading = material_key(material, alpha_ref)
    drawing = (
        Drawing.INSTANCED if shading.shader and shading.shader.vertex_names("draw_data") else Drawing.SINGLE
    )
    key = program_key(shading, MeshKey(format, bool(skinned)), FrameKey(points, bool(fog)), drawing)
    uniforms: dict[str, Any] = {"u_material": material_rows(material, alpha_ref)}
    if material.shader is not None:
        uniforms |= {
            "alpha_key": client.row.alpha_key_ref / 255,
            **material.shader.constants,
            **material.constants,
        }
    plain = {
        name: np.asarray(value).tolist() for name, value in uniforms.items() if not isinstance(value, Buffer)
    }
    return ProgramSource(*export.exported(key, bool(es)), plain)
