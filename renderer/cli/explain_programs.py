"""`gxr explain material` and `gxr explain batch`: a whole pair of shaders that compile alone."""

import argparse
import json
from contextlib import suppress
from typing import Any

import renderer as gx
from renderer.gx.m2_ids import SPECIAL, ShaderPair, shaders_for
from renderer.gx.m2_shaders import pixel_shader

SUBJECTS = "material", "batch"
WHITE = (((255, 255, 255, 255),),)  # the source does not depend on what a texture holds


def run(subject: str, args: argparse.Namespace) -> int:
    """Print the shaders of what the words after `subject` describe."""
    program = (_material if subject == "material" else _batch)(args.words[1:], args)
    sources = {"vertex": program.vertex, "fragment": program.fragment}
    if args.only:
        sources = {args.only: sources[args.only]}
    if args.json:
        print(json.dumps(sources | {"uniforms": program.uniforms}, indent=2))
    elif args.only:
        print(sources[args.only])
    else:
        print("\n\n".join(f"// ---- The {stage} shader ----\n{source}" for stage, source in sources.items()))
    return 0


def shader_id(text: str) -> int:
    """An M2 shader id, written in decimal or as 0x8003."""
    with suppress(ValueError):
        if 0 <= (id := int(text, 0)) <= 0xFFFF:
            return id
    raise gx.GxError(f"{text!r} is no M2 shader id; those are numbers from 0 to 0xFFFF")


def shader_pair(id: int, textures: int, client: gx.Client) -> ShaderPair:
    """The id's shaders, or an error that says that the client has none."""
    if pair := shaders_for(id, textures, client):
        return pair
    cause = "; there it marks a batch that is not drawn" if id == SPECIAL else ""
    raise gx.GxError(f"the {client.title} client has no shader for id {id:#06x}{cause}")


def _material(words: list[str], args: argparse.Namespace) -> "gx.ProgramSource":
    """The words are a blend; then texture blends, M2 shaders or an M2 shader id; then a vertex format."""
    if not words:
        raise gx.GxError("name a blend and its stages, as in `gxr explain material Alpha Mod AddNA PNCT2`")
    client, format = args.client or gx.Client.LEGION, gx.EGxVertexBufferFormat.PNCT2
    blend, *names = words
    if names and not names[-1].isdigit():
        with suppress(gx.GxError):
            format, names = gx.EGxVertexBufferFormat.of(names[-1]), names[:-1]
    if len(names) == 1 and names[0].lower().startswith("0x"):
        names = list(shader_pair(shader_id(names[0]), 2, client))
    white = gx.Texture.from_array(WHITE)
    options: dict[str, Any]
    if names and len(names) <= 2 and _is_pixel_shader(names[0]):
        stages = [gx.Stage(white)] * pixel_shader(names[0]).textures
        options = {"stages": stages, "shader": gx.m2_shader(*names)}
    else:
        options = {"stages": [gx.Stage(white, name) for name in names]}
    return gx.material_glsl(gx.Material(blend, **options), format, client=client, es=args.es)


def _is_pixel_shader(name: str) -> bool:
    """A bare Mod is the texture blend; the shader is then Combiners_Mod."""
    with suppress(gx.GxError):
        gx.EGxTexBlend.of(name)
        return False
    with suppress(gx.GxError):
        return bool(pixel_shader(name))
    raise gx.GxError(f"{name!r} is no texture blend and no M2 pixel shader; `gxr explain` lists them")


def _batch(words: list[str], args: argparse.Namespace) -> "gx.ProgramSource":
    from renderer.game.model.batch_glsl import batch_glsl

    if len(words) != 2 or not words[1].isdecimal():
        raise gx.GxError("name a model and the number of a batch, which `gxr info MODEL` lists")
    return batch_glsl(words[0], int(words[1]), data=args.data, client=args.client, es=args.es)
