"""From SOURCE and the options that `gxr render` and `gxr view` share, to a Scene."""

import argparse
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.cli import models, options
from renderer.errors import naming
from renderer.files.disk import read_file
from renderer.sheets.preview import every_blend, preview

SOURCE_HELP = f"a sample ({', '.join(samples.NAMES)}), a texture file or an M2 model"

SAMPLE, TEXTURE, MODEL = "a sample", "a texture file", "a model"
OPTION_KINDS = {
    **dict.fromkeys(("blend", "stage", "over"), TEXTURE),
    **dict.fromkeys(("animation", "data", "texture", "geoset", "camera"), MODEL),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--size", type=options.size, metavar="WxH", help="in pixels (default: the source's own)")
    add("--client", metavar="NAME", help="legion (the default; a model's own version), cataclysm or wrath")
    add("--time", type=options.finite, metavar="SECONDS", help="the moment to show")
    add("--angle", type=options.angle, metavar="AZ,EL", help="where the camera stands, in degrees")
    add("--background", type=options.color, metavar="COLOR", help="a name or #RRGGBB")
    add("--samples", type=int, metavar="N", help="of multisampling; 0 turns it off")
    add("--water-detail", choices=("0", "1", "2"), help="old, screen-space reflection, dynamic reflection")
    add = parser.add_argument_group("textures").add_argument
    add("--blend", metavar="NAME", help="an EGxBlend (default Alpha), or `all` for a sheet of every mode")
    add("--stage", action="append", default=[], metavar="TEXBLEND:FILE", help="a further texture; repeatable")
    add("--over", type=Path, metavar="IMAGE", help="the backdrop")
    models.add_arguments(parser)


def open_scene(source: str, args: argparse.Namespace) -> gx.Scene:
    path, kind, client = Path(source), _kind(source), gx.Client.of(args.client or gx.Client.LEGION)
    if kind == SAMPLE:
        scene = _turned(samples.sample(source, client), args)
    elif kind == MODEL:
        scene = models.open_model(path, args)
    else:
        scene = _turned(_texture(path, client, args), args)
    if args.water_detail is not None and scene.water is not None:
        scene.water = replace(scene.water, detail=gx.WaterDetail.of(args.water_detail))
    chosen = {name: getattr(args, name) for name in ("size", "samples", "background")}
    return replace(scene, **{name: value for name, value in chosen.items() if value is not None})


def check_options(source: str, args: argparse.Namespace, names: Iterable[str] = OPTION_KINDS) -> None:
    """Refuse any of the named options that was given and would do nothing to this source."""
    for name in names:
        if getattr(args, name) not in (None, []) and OPTION_KINDS[name] != _kind(source):
            raise gx.GxError(f"--{name} is for {OPTION_KINDS[name]}, and {source} is none")


def _kind(source: str) -> str:
    """A sample's name means the sample; write ./NAME for a file of that name."""
    path = Path(source)
    if source.lower() in samples.NAMES:
        return SAMPLE
    with naming(path):
        if not path.suffix and not path.exists():
            raise gx.GxError(f"no such file, and no sample; choose from {', '.join(samples.NAMES)}")
        named = path.suffix.lower() == models.SUFFIX
        return MODEL if named or path.is_dir() or models.is_model(read_file(path, 4)) else TEXTURE


def _texture(path: Path, client: gx.Client, args: argparse.Namespace) -> gx.Scene:
    layers = [(gx.EGxTexBlend.Mod, path), *map(_layer, args.stage)]
    stages = [
        gx.Stage(gx.Texture.open(file), how, filter=gx.EGxTexFilter.LinearMipLinear) for how, file in layers
    ]
    over = args.over and gx.Texture.open(args.over)
    if (args.blend or "").lower() == "all":
        scene = every_blend(stages, client, over, side=256, columns=5)
    else:
        scene = preview(stages, gx.EGxBlend.of(args.blend or gx.EGxBlend.Alpha), client, over)
        if args.background and not over:  # the bands would hide all of it
            scene.backdrop = None
    files = [file for _, file in layers] + ([args.over] if over else [])
    return replace(scene, title=path.name, files=files)


def _layer(text: str) -> tuple[gx.EGxTexBlend, Path]:
    blend, _, file = text.partition(":")
    if not file:
        raise gx.GxError(f"--stage takes TEXBLEND:FILE, such as Mod2x:detail.blp, not {text!r}")
    return gx.EGxTexBlend.of(blend), Path(file)


def _turned(scene: gx.Scene, args: argparse.Namespace) -> gx.Scene:
    if args.angle is not None:
        camera = scene.camera_in_use()
        scene.camera = camera.orbited(args.angle[0] - camera.angles[0], args.angle[1] - camera.angles[1])
    return scene
