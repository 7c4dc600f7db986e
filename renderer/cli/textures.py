"""What the subcommands do with a texture file."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer.cli.cameras import turned
from renderer.files.file import File
from renderer.files.pictures import read_picture
from renderer.files.search import Search
from renderer.formats.picture import Picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("textures (.blp, .png and other pictures)").add_argument
    add("--blend", metavar="NAME", help="an EGxBlend (default Alpha), or `all` for a sheet of every mode")
    add("--stage", action="append", default=[], metavar="TEXBLEND:FILE", help="a further texture; repeatable")
    add("--over", type=Path, metavar="IMAGE", help="a picture to draw it over")


def open_scene(source: File, args: argparse.Namespace) -> gx.Scene:
    from renderer.sheets.preview import every_blend, paths_of, smooth_stage

    texture = gx.Texture.open(Search.of(source, args.data).file)  # for which a PNG may stand in
    layers = [_layer(text, args) for text in args.stage]
    further = [smooth_stage(gx.Texture.open(file), how) for how, file in layers]
    over = gx.Texture.open(args.over, data=args.data) if args.over else None
    if (blend := args.blend or "Alpha").lower() != "all":
        shared = {name: getattr(args, name) for name in ("angle", "client", "background")}
        return texture.scene(blend=blend, stages=further, over=over, **shared)
    stages = [smooth_stage(texture), *further]
    sheet = every_blend(stages, args.client or gx.Client.LEGION, over, side=256, columns=5)
    return turned(replace(sheet, title=texture.name, files=paths_of(stages, over)), args.angle)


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
