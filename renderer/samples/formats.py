"""One ball in every vertex format. Each attribute that a format has shows on it."""

import numpy as np
from pyglm import glm

import renderer as gx
from renderer.samples.shapes import rainbow, sphere, texel_centres
from renderer.sheets.sheet import Sheet

Attrib = gx.EGxVertexAttrib
SHOWN_AS = {
    Attrib.Normal: "lit",
    Attrib.BlendWeight: "skinned",
    Attrib.Color0: "tinted",
    Attrib.Color1: "glowing",
    Attrib.TexCoord0: "chequered",
    Attrib.TexCoord1: "dotted",
}


def scene(client: gx.Client) -> gx.Scene:
    ball = sphere()
    u, v = ball["tc"].T
    none, top = np.zeros_like(v), np.clip(1.3 - 2 * v, 0, 1)
    ball |= {
        "color": 0.35 + 0.65 * rainbow(u * 1.6),
        "color1": np.clip(2.5 * v - 1.4, 0, 1)[:, None] * np.array([1, 0.45, 0.1]),
        "tc": ball["tc"] * (6, 3),
        "tc1": ball["tc"] * (24, 12),
        "blend_weight": np.stack([1 - top, top, none, none], axis=1),
        "blend_indices": (0, 1, 0, 0),
    }
    bones = np.array([glm.mat4(), glm.translate(glm.vec3(0.2, 0, 0)) * glm.rotate(1.2, glm.vec3(0, 0, 1))])
    x, y = texel_centres(32)
    stages = {
        Attrib.TexCoord0: _grey(np.where(x * y > 0, 1.0, 0.6)),
        Attrib.TexCoord1: _grey(np.clip(np.hypot(x, y) * 6 - 1.8, 0.3, 1)),
    }
    sheet = Sheet("EGxVertexBufferFormat", len(gx.EGxVertexBufferFormat), 5, notes=2)
    for format in gx.EGxVertexBufferFormat:
        has = format.attributes
        mesh = gx.Mesh.from_arrays(indices=ball["indices"], **{a.row.field: ball[a.row.field] for a in has})
        material = gx.Material(
            stages=[stage for attribute, stage in stages.items() if attribute in has],
            color=(0.9, 0.9, 0.92),
            lit=Attrib.Normal in has,
            specular=(1, 1, 1) if Attrib.Normal in has else (0, 0, 0),
            shininess=14,
        )
        notes = [f"{format.stride} bytes", ", ".join(SHOWN_AS[a] for a in has if a in SHOWN_AS)]
        place = (
            sheet.cell(format.name, notes)
            @ np.array(glm.rotate(0.4, glm.vec3(1, 0, 0)))
            @ np.diag([0.9] * 3 + [1])
        )
        sheet.draws.add(mesh, material, place, bones=bones if Attrib.BlendWeight in has else None)
    sun = gx.Light(direction=(0.5, 0.6, -0.6), ambient=(0.22, 0.24, 0.3), specular=(0.2, 0.2, 0.2))
    return sheet.scene(client, lights=[sun], samples=4)


def _grey(shade: np.ndarray) -> gx.Stage:
    texture = gx.Texture.from_array(np.dstack([shade] * 3))
    return gx.Stage(texture, wrap=gx.EGxTexWrapMode.Wrap, filter=gx.EGxTexFilter.LinearMipLinear)
