"""The options and commands that are particular to M2 models. The model code is loaded on first use."""

import argparse
from collections.abc import Iterator
from typing import Any

import renderer as gx
from renderer.errors import warn
from renderer.files.file import File

CHOICES = "skin_color", "face", "hair_style", "hair_color", "facial_style"  # of a gx.Appearance
TEXTURE_FORM = "--texture takes TYPE=FILE, such as 11=WolfSkinGrey.blp"
ATTACH_FORM = "--attach takes POINT=MODEL, such as HandRight=Sword.m2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--animation", metavar="NAME", help="a name such as Run, or a sequence's number (default: Stand)")
    add(
        "--display",
        type=int,
        metavar="ID",
        help="a creature's display id; it needs no SOURCE (default: the lowest)",
    )
    for name in CHOICES:
        add(f"--{name.replace('_', '-')}", type=int, metavar="N", help="one of a character's choices, from 0")
    add("--attach", metavar="POINT=MODEL", help="hang a model on it: HandRight=Sword.m2; repeatable", **many)
    add("--texture", metavar="TYPE=FILE", help="one that the game supplies: 11=Skin.blp; repeatable", **many)
    add(
        "--geoset", type=int, metavar="ID", help="show it in place of its group's default; repeatable", **many
    )
    add("--camera", type=int, metavar="N", help="look through one of the model's own cameras")
    about = "in yards a second, for the trail that it leaves (default: 0, or a missile's own)"
    add("--speed", type=float, metavar="YARDS", help=about)


def default_source(args: argparse.Namespace) -> str | None:
    from renderer.game.model.dressing.displays import model_of

    return model_of(args.display, args.data).name if args.display else None


def open_scene(path: File, args: argparse.Namespace) -> gx.Scene:
    options, client = _opening(args), None if args.client is None else gx.Client.of(args.client)
    model = gx.Model.open(path, **options)
    for point, attached in _attached(args):
        model = model.with_attached(attached, point)
    for type in options["textures"].keys() - model.texture_types:
        warn("unused-texture", f"it has no texture of type {type} for --texture", path, type)
    turntable = getattr(args, "turntable", False)
    # With no time, a still picture is free to show the model where it is fullest.
    start = 0.0 if turntable or getattr(args, "frames", None) else None
    return model.scene(
        args.animation,
        size=args.size,
        angle=args.angle,
        camera=args.camera,
        speed=args.speed,
        turntable=turntable,
        time=start if args.time is None else args.time,
        client=client,
        still=not getattr(args, "plays", False),
    )


def check_options(args: argparse.Namespace) -> None:
    from renderer.game.model.textures import opened

    opened(_opening(args)["textures"], args.data)
    _attached(args)


def describe(path: File, args: argparse.Namespace) -> dict[str, object]:
    from renderer.game.model.describe import describe

    return describe(path, args.data)


def _opening(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Model.open`."""
    from renderer.game.model.textures import texture_type

    return {
        "data": args.data,
        "display": args.display,
        "appearance": gx.Appearance(**{name: getattr(args, name) for name in CHOICES}),
        "textures": {texture_type(type): file for type, file in _pairs(args.texture, TEXTURE_FORM)},
        "geosets": args.geoset,
    }


def _attached(args: argparse.Namespace) -> list[tuple[str, "gx.Model"]]:
    return [(point, gx.Model.open(file, data=args.data)) for point, file in _pairs(args.attach, ATTACH_FORM)]


def _pairs(texts: list[str], form: str) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, _, file = text.partition("=")
        if not file:
            raise gx.GxError(f"{form}, not {text!r}")
        yield name, file
