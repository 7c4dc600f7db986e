"""The options and commands that are particular to M2 models. The model code is loaded on first use."""

import argparse
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import renderer as gx

MAGICS = (b"MD20", b"MD21")
SUFFIX = ".m2"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    add("--animation", metavar="NAME", help="a name such as Run, or a sequence's number (default: Stand)")
    add("--data", type=Path, metavar="DIR", help="a game tree to find textures in; repeatable", **many)
    add("--texture", metavar="TYPE=FILE", help="one that the game supplies: 11=Skin.blp; repeatable", **many)
    add(
        "--geoset", type=int, metavar="ID", help="show it in place of its group's default; repeatable", **many
    )
    add("--camera", type=int, metavar="N", help="look through one of the model's own cameras")


def is_model(head: bytes) -> bool:
    return head.startswith(MAGICS)


def open_model(path: Path, args: argparse.Namespace) -> gx.Scene:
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


def render_folder(folder: Path, args: argparse.Namespace) -> int:
    from renderer.cli.batch import run_batch
    from renderer.cli.tasks import plan
    from renderer.formats.images import SAVE_OPTIONS
    from renderer.model.thumbnails import check_options, thumbnail

    if args.output.suffix.lower() in SAVE_OPTIONS and not args.output.is_dir():
        raise gx.GxError(f"{args.output}: a folder's models cannot go into one picture; name a folder")
    if args.water_detail:
        raise gx.GxError(f"{folder}: models have no water for --water-detail to change")
    names = "size", "animation", "angle", "camera", "background", "samples", "transparent"
    options = {name: value for name in names if (value := getattr(args, name)) is not None} | _opening(args)
    check_options(**options)
    tasks = plan([folder], args.output, [SUFFIX], ".png")
    return run_batch(partial(thumbnail, time=args.time, client=_client(args), **options), tasks)


def describe(path: Path) -> dict[str, object]:
    from renderer.model.describe import describe

    return describe(path)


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
