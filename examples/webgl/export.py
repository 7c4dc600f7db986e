"""Write a page that draws the test vectors in WebGL 2, with gxrender's exported shaders and tables.

gxr explain --vectors > vectors.json
python examples/webgl/export.py vectors.json -o page [--model Rabbit.m2]

Then open page/index.html. It needs no server.
"""

import argparse
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

import renderer as gx

MODEL_SIZE = 256, 256


def vector_material(vector: dict[str, Any]) -> gx.Material:
    white = gx.Texture.from_array([[(255, 255, 255)]])  # the shaders do not depend on what a texture holds
    if name := vector["pixel_shader"]:
        stages = [gx.Stage(white)] * len(vector["texels"])
        return gx.Material(vector["blend"], stages, shader=gx.m2_shader(name), constants=vector["constants"])
    return gx.Material(vector["blend"], [gx.Stage(white, blend) for blend in vector["tex_blends"]])


def layout(format: gx.EGxVertexBufferFormat) -> list[dict[str, Any]]:
    return [pointer._asdict() for pointer in gx.vertex_layout(format)]


def model_frame(path: str, programs: dict[tuple[str, str], int]) -> dict[str, Any]:
    """All that draws the model's batches at one moment, and the picture that gxrender makes of them."""
    model, draws = gx.Model.open(path), gx.DrawList()
    camera, client = model.scene(size=MODEL_SIZE).camera_in_use(), model.client
    model.add_to(draws, time=0.1, camera=camera)
    batches = [draw for draw in draws if draw.mesh.format.name == "PBNT2"]  # not particles and ribbons
    towards_light, ambient, diffuse = np.array([0.6, 0, 0.8]), (0.4, 0.4, 0.5), (0.7, 0.6, 0.5)
    with gx.Device.offscreen(MODEL_SIZE, client=client) as device:
        device.view, device.projection = camera.view, camera.projection(1)
        device.lights = [gx.Light(direction=tuple(-towards_light), ambient=ambient, diffuse=diffuse)]
        device.clear((0.2, 0.2, 0.2, 1))
        device.submit(gx.DrawList(batches))
        expected = device.read()[::-1]  # WebGL reads the bottom row first

    # WebGL takes a matrix column by column. A light's direction is in eye space.
    light = [(*row, 0) for row in (camera.view[:3, :3] @ towards_light, ambient, diffuse)]
    frame = {"view": camera.view.T, "projection": camera.projection(1).T, "u_lights": light}
    exported = []
    for mesh, material, transform, first, length, bones, data in batches:
        assert mesh.indices is not None and data is not None
        source = gx.material_glsl(
            material, "PBNT2", client=client, fog=False, skinned=bones is not None, es=True
        )
        used, indices = np.unique(mesh.indices[first:][:length], return_inverse=True)
        exported.append(
            {
                "program": programs.setdefault(source[:2], len(programs)),
                "uniforms": source.uniforms | frame | {"u_data_rows": len(data)},
                "tables": {"u_transforms": transform, "u_data": data, "u_bones": bones},
                "textures": [stage_texture(stage) for stage in material.stages],
                "raster": gx.raster_state(material, client)._asdict(),
                "layout": layout(mesh.format),
                "vertices": mesh.vertices[used.astype(int)].view(np.uint8),
                "indices": indices,
            }
        )
    return {"size": MODEL_SIZE, "background": (51, 51, 51, 255), "draws": exported, "expected": expected}


def stage_texture(stage: gx.Stage) -> dict[str, Any]:
    assert stage.texture is not None
    levels = [stage.texture.to_array(level) for level in range(stage.texture.levels)]
    return {"size": stage.texture.size, "levels": levels, "wrap": stage.wrap}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("vectors", type=Path, help="what `gxr explain --vectors` printed")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the folder for the page")
    parser.add_argument("--model", help="an M2 file to draw as well")
    args = parser.parse_args()

    data = json.loads(args.vectors.read_bytes())
    if data.get("version") != 1:
        parser.error(f"{args.vectors} does not hold version 1 of the vectors")
    programs: dict[tuple[str, str], int] = {}  # each distinct pair of shaders, with its number
    for vector in data["vectors"]:
        material, fog = vector_material(vector), bool(vector["fog"])
        source = gx.material_glsl(material, "PC", client=vector["client"], lights=None, fog=fog, es=True)
        vector |= {"program": programs.setdefault(source[:2], len(programs)), "uniforms": source.uniforms}
    data["model"] = args.model and model_frame(args.model, programs)
    data |= {"programs": list(programs), "tables": gx.tables(), "layout": layout(gx.EGxVertexBufferFormat.PC)}

    args.output.mkdir(parents=True, exist_ok=True)
    text = json.dumps(data, default=lambda array: array.ravel().tolist())
    (args.output / "data.js").write_text(f"const DATA = {text};\n", encoding="utf-8")
    shutil.copy(Path(__file__).with_name("index.html"), args.output)


if __name__ == "__main__":
    main()
