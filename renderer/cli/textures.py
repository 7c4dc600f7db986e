"""What the subcommands do with a texture file."""

import argparse
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer.cli.cameras import turned
from renderer.files.file import File
from renderer.files.pictures import read_picture
from renderer.files.search import Search
from renderer.formats.blp import is_blp, read_blp, read_header
from renderer.formats.images import open_image
from renderer.formats.picture import Picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("textures").add_argument
    add("--blend", metavar="NAME", help="an EGxBlend (default Alpha), or `all` for a sheet of every mode")
    add("--stage", action="append", default=[], metavar="TEXBLEND:FILE", help="a further texture; repeatable")
    add("--over", type=Path, metavar="IMAGE", help="the backdrop")


def open_scene(source: File, args: argparse.Namespace) -> gx.Scene:
    from renderer.sheets.preview import every_blend, preview

    client = gx.Client.of(args.client or gx.Client.LEGION)
    source = Search.of(source, args.data).file  # which a PNG may stand in for
    layers = [(gx.EGxTexBlend.Mod, source), *(_layer(text, args) for text in args.stage)]
    stages = [
        gx.Stage(gx.Texture.open(file), how, filter=gx.EGxTexFilter.LinearMipLinear) for how, file in layers
    ]
    behind = Search.of(args.over, args.data).file if args.over else None
    over = gx.Texture.open(behind) if behind else None
    if (args.blend or "").lower() == "all":
        scene = every_blend(stages, client, over, side=256, columns=5)
    else:
        scene = preview(stages, gx.EGxBlend.of(args.blend or gx.EGxBlend.Alpha), client, over)
        if args.background and not over:  # the bands would hide all of it
            scene.backdrop = None
    files = [file for _, file in layers] + ([behind] if behind else [])
    paths = [file.holder for file in files if file.holder]
    return turned(replace(scene, title=source.base_name, files=paths), args.angle)


def describe(source: File, args: argparse.Namespace) -> dict[str, object]:
    return source.parse(lambda data: _describe_blp(data) if is_blp(data) else _describe_image(data))


def convert(source: File, target: Path, args: argparse.Namespace) -> None:
    from renderer.files.textures import check_texture_path, write_texture

    check_texture_path(target)
    format, width, height, levels, opaque = read_picture(source)
    if args.level >= len(levels):
        raise gx.GxError(f"there is no level {args.level}; the last one stored is {len(levels) - 1}", source)
    size = max(1, width >> args.level), max(1, height >> args.level)
    picture = Picture(format, *size, levels[args.level :], opaque)
    write_texture(target, picture, source=str(source), encoding=args.encoding, resize=args.resize)


def _layer(text: str, args: argparse.Namespace) -> tuple[gx.EGxTexBlend, File]:
    blend, _, file = text.partition(":")
    if not file:
        raise gx.GxError(f"--stage takes TEXBLEND:FILE, such as Mod2x:detail.blp, not {text!r}")
    return gx.EGxTexBlend.of(blend), Search.of(file, args.data).file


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
