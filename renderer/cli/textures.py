"""What the subcommands do with a texture file."""

import argparse
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer.cli.cameras import turned
from renderer.errors import naming
from renderer.files.disk import read_file
from renderer.formats.blp import is_blp, read_blp, read_header
from renderer.formats.images import check_image_path, open_image, read_picture, write_image
from renderer.formats.pixels import decode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("textures").add_argument
    add("--blend", metavar="NAME", help="an EGxBlend (default Alpha), or `all` for a sheet of every mode")
    add("--stage", action="append", default=[], metavar="TEXBLEND:FILE", help="a further texture; repeatable")
    add("--over", type=Path, metavar="IMAGE", help="the backdrop")


def open_scene(source: Path, args: argparse.Namespace) -> gx.Scene:
    from renderer.sheets.preview import every_blend, preview

    client = gx.Client.of(args.client or gx.Client.LEGION)
    layers = [(gx.EGxTexBlend.Mod, source), *map(_layer, args.stage)]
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
    return turned(replace(scene, title=source.name, files=files), args.angle)


def describe(source: Path, args: argparse.Namespace) -> dict[str, object]:
    with naming(source):
        data = read_file(source)
        return _describe_blp(data) if is_blp(data) else _describe_image(data)


def convert(source: Path, target: Path, args: argparse.Namespace) -> None:
    check_image_path(target)
    format, width, height, levels, opaque = read_picture(source)
    if args.level >= len(levels):
        raise gx.GxError(
            f"{source}: there is no level {args.level}; the last one stored is {len(levels) - 1}"
        )
    size = max(1, width >> args.level), max(1, height >> args.level)
    write_image(target, decode(format, *size, levels[args.level], opaque=opaque))


def _layer(text: str) -> tuple[gx.EGxTexBlend, Path]:
    blend, _, file = text.partition(":")
    if not file:
        raise gx.GxError(f"--stage takes TEXBLEND:FILE, such as Mod2x:detail.blp, not {text!r}")
    return gx.EGxTexBlend.of(blend), Path(file)


def _describe_blp(data: bytes) -> dict[str, object]:
    header, picture = read_header(data), read_blp(data)
    return {
        "format": f"BLP{header.version}",
        "encoding": header.encoding,
        "alpha_depth": header.alpha_depth,
        "pixel_format": picture.format.name,
        "width": picture.width,
        "height": picture.height,
        "levels": len(picture.levels),
    }


def _describe_image(data: bytes) -> dict[str, object]:
    with open_image(data) as image:
        return {"format": image.format, "mode": image.mode, "width": image.width, "height": image.height}
