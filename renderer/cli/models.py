"""The options and commands that are particular to M2 models. The model code is loaded on first use."""

import argparse
from collections.abc import Iterator
from typing import Any

import renderer as gx
from renderer.errors import collecting_warnings, give_warning, warn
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
    about = (
        "one that the game supplies: 11=Skin.blp; for one attached model, HandRight:item=Axe.blp; repeatable"
    )
    add("--texture", metavar="TYPE=FILE", help=about, **many)
    add(
        "--geoset", type=int, metavar="ID", help="show it in place of its group's default; repeatable", **many
    )
    add("--camera", type=int, metavar="N", help="look through one of the model's own cameras")
    about = "in yards a second, for the trail that it leaves (default: 0, or a missile's own)"
    add("--speed", type=float, metavar="YARDS", help=about)


def default_source(args: argparse.Namespace) -> str | None:
    from renderer.game.model.dressing.displays import model_of

    if not args.display:
        return None
    file = model_of(args.display, args.data)
    return str(file.file_id or file.name)


def open_scene(path: File, args: argparse.Namespace) -> gx.Scene:
    options, client = _opening(args), None if args.client is None else gx.Client.of(args.client)
    model = _open(path, **options)
    types = {"": set(model.texture_types)}  # that a --texture can fill, by the point that it names
    for point, attached in _attached(args):
        model = model.with_attached(attached, point)
        types[point.lower()] = set(attached.texture_types)
        types[""] |= attached.texture_types
    for point, given in _textures(args).items():
        for type in given.keys() - types[point]:
            owner = f"the model on {point}" if point else "it"
            warn("unused-texture", f"{owner} has no texture of type {type} for --texture", path, type)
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


def _open(source: File | str, **options: Any) -> "gx.Model":
    """A --texture is offered to several models, so one that has no use for it gives no warning."""
    problems: list[gx.GxWarning] = []
    with collecting_warnings(problems.append):
        model = gx.Model.open(source, **options)
    for each in problems:
        if each.code != "unused-texture":
            give_warning(each)
    return model


def _opening(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Model.open`."""
    return {
        "data": args.data,
        "display": args.display,
        "appearance": gx.Appearance(**{name: getattr(args, name) for name in CHOICES}),
        "textures": _textures(args)[""],
        "geosets": args.geoset,
    }


def _attached(args: argparse.Namespace) -> list[tuple[str, "gx.Model"]]:
    """Each point with its model. A --texture that names the point outranks one for every model."""
    given = _textures(args)
    return [
        (point, _open(file, data=args.data, textures=given[""] | given[point.lower()]))
        for point, file in _pairs(args.attach, ATTACH_FORM)
    ]


def _textures(args: argparse.Namespace) -> dict[str, dict[int, str]]:
    """The files of --texture by type, under each lower-case point of --attach. "" is for every model."""
    from renderer.game.model.textures import texture_type

    points = ["", *(point.lower() for point, _ in _pairs(args.attach, ATTACH_FORM))]
    given: dict[str, dict[int, str]] = {point: {} for point in points}
    for name, file in _pairs(args.texture, TEXTURE_FORM):
        point, _, type = name.rpartition(":")
        if point.lower() not in given:
            raise gx.GxError(
                f"--texture {name} is for the model on {point}, but no --attach names that point"
            )
        given[point.lower()][texture_type(type)] = file
    return given


def _pairs(texts: list[str], form: str) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, _, file = text.partition("=")
        if not file:
            raise gx.GxError(f"{form}, not {text!r}")
        yield name, file
