"""The options and commands that are particular to M2 models. The model code is loaded on first use."""

import argparse
import warnings
from pathlib import Path
from typing import Any

import renderer as gx
from renderer.files.file import File


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--animation", metavar="NAME", help="a name such as Run, or a sequence's number (default: Stand)")
    add("--texture", metavar="TYPE=FILE", help="one that the game supplies: 11=Skin.blp; repeatable", **many)
    add(
        "--geoset", type=int, metavar="ID", help="show it in place of its group's default; repeatable", **many
    )
    add("--camera", type=int, metavar="N", help="look through one of the model's own cameras")


def open_scene(path: File, args: argparse.Namespace) -> gx.Scene:
    options = _opening(args)
    model = gx.Model.open(path, **options)
    for type in options["textures"].keys() - model.texture_types:
        warnings.warn(f"{path}: it has no texture of type {type} for --texture", gx.GxWarning, stacklevel=1)
    turntable = getattr(args, "turntable", False)
    # With no time, a still picture is free to show the model where it is fullest.
    start = 0.0 if turntable or getattr(args, "frames", None) else None
    return model.scene(
        args.animation,
        size=args.size,
        angle=args.angle,
        camera=args.camera,
        turntable=turntable,
        time=start if args.time is None else args.time,
        client=_client(args),
    )


def check_options(args: argparse.Namespace) -> None:
    from renderer.files.textures import shared_texture
    from renderer.model.textures import opened

    opened(_opening(args)["textures"], shared_texture, args.data)


def describe(path: File, args: argparse.Namespace) -> dict[str, object]:
    from renderer.model.describe import describe

    return describe(path, args.data)


def _client(args: argparse.Namespace) -> gx.Client | None:
    return None if args.client is None else gx.Client.of(args.client)


def _opening(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `Model.open`."""
    from renderer.model.textures import texture_type

    textures = {}
    for text in args.texture:
        type, _, file = text.partition("=")
        if not file:
            raise gx.GxError(f"--texture takes TYPE=FILE, such as 11=WolfSkinGrey.blp, not {text!r}")
        textures[texture_type(type)] = Path(file)
    return {"data": args.data, "textures": textures, "geosets": args.geoset}
