"""The options and commands that are particular to M2 models. The model code is loaded on first use."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import renderer as gx
from renderer.errors import collecting_warnings, give_warning, warn
from renderer.files.file import File

CHOICES = "skin_color", "face", "hair_style", "hair_color", "facial_style"  # of a gx.Appearance
TEXTURE_FORM = "--texture takes TYPE=FILE, such as 11=WolfSkinGrey.blp"
ATTACH_FORM = "--attach takes POINT=MODEL, such as HandRight=Sword.m2"
ANIMATION_FORM = "--attach-animation takes POINT=NAME, such as HandLeft=BowPull"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("models (.m2)").add_argument
    many: dict[str, Any] = {"action": "append", "default": []}
    about = "a name such as Run, a sequence's number, or the game's id as id:69 (default: Stand)"
    add("--animation", metavar="NAME", help=about)
    about = "a creature's display id; it needs no SOURCE (default: the lowest)"
    add("--display", type=int, metavar="ID", help=about)
    for name in CHOICES:
        add(f"--{name.replace('_', '-')}", type=int, metavar="N", help="one of a character's choices, from 0")
    about = "wear or hold an item: 25, off_hand=25, or with an enchantment 25:803; repeatable"
    add("--item", metavar="[SLOT=]ID", help=about, **many)
    about = "the same, by a row of ItemDisplayInfo; repeatable"
    add("--item-display", metavar="[SLOT=]ID", help=about, **many)
    add("--sheathed", action="store_true", help="put the weapons away")
    add("--mount", metavar="MODEL", help="seat it on a model or a display id, which then plays --animation")
    add("--attach", metavar="POINT=MODEL", help="hang a model on it: HandRight=Sword.m2; repeatable", **many)
    about = "what the model on a point plays; repeatable"
    add("--attach-animation", metavar="POINT=NAME", help=about, **many)
    about = (
        "replace a texture, by its type, name or slot: 11=Skin.blp, Glow.blp=New.png, slot0=New.png; "
        "for one attached model, HandRight:item=Axe.blp; repeatable"
    )
    add("--texture", metavar="TYPE=FILE", help=about, **many)
    about = "show it in place of its group's default; repeatable"
    add("--geoset", type=int, metavar="ID", help=about, **many)
    add("--camera", type=int, metavar="N", help="look through one of the model's own cameras")
    about = "speed in yards per second, for the trail that it leaves (default: 0, or a missile's own)"
    add("--speed", type=float, metavar="YARDS", help=about)


def default_source(args: argparse.Namespace) -> str | None:
    if not args.display:
        return None
    from renderer.game.model.dressing.displays import model_of

    file = model_of(args.display, args.data)
    return str(file.file_id or file.name)


def convert(source: File, target: Path, args: argparse.Namespace) -> None:
    gx.write_gltf(_dressed(source, args), target, animations=args.animation and [args.animation])


def _dressed(path: File, args: argparse.Namespace) -> gx.Model:
    model = _open(path, **_opening(args))
    types = {"": set(model.texture_types)}  # that a --texture can fill, by the point that it names
    for point, attached, animation in _attached(args):
        model = model.with_attached(attached, point, animation=animation)
        types[point.lower()] = set(attached.texture_types)
        types[""] |= attached.texture_types
    for point, given in _textures(args).items():
        for type in {key for key in given if isinstance(key, int)} - types[point]:
            owner = f"the model on {point}" if point else "it"
            warn("unused-texture", f"{owner} has no texture of type {type} for --texture", path, type)
    if args.mount:
        model = _mount(args).with_rider(model)
    return model


def open_scene(path: File, args: argparse.Namespace) -> gx.Scene:
    # With no time, a still picture is free to show the model where it is fullest.
    start = 0.0 if args.turntable or args.frames else None
    return _dressed(path, args).scene(
        args.animation,
        size=args.size,
        angle=args.angle,
        camera=args.camera,
        speed=args.speed,
        turntable=args.turntable,
        time=start if args.time is None else args.time,
        client=args.client,
        still=not args.plays,
    )


def check_files(args: argparse.Namespace) -> None:
    """Open the files that the options name, so that a folder gets one error and not one for each model."""
    from renderer.game.model.textures import opened

    opened(_opening(args)["textures"], args.data)
    _attached(args)
    if args.mount:
        _mount(args)


def _open(source: File | str, **options: Any) -> gx.Model:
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
    if args.sheathed and not (args.item or args.item_display):
        raise gx.GxError("--sheathed is for the weapons that --item or --item-display gives")
    return {
        "data": args.data,
        "display": args.display,
        "appearance": gx.Appearance(**{name: getattr(args, name) for name in CHOICES}),
        "textures": _textures(args)[""],
        "geosets": args.geoset,
        "items": list(_items(args)),
        "sheathed": args.sheathed,
    }


def _items(args: argparse.Namespace) -> Iterator[gx.Item]:
    for option, field, texts in ("--item", "id", args.item), ("--item-display", "display", args.item_display):
        for text in texts:
            if not (match := re.fullmatch(r"(?:(.+)=)?([0-9]{1,10})(?::([0-9]{1,10}))?", text)):
                raise gx.GxError(f"{option} takes [SLOT=]ID[:ENCHANTMENT], such as off_hand=25, not {text!r}")
            slot, id, enchantment = match.groups()
            yield gx.Item(
                **{field: int(id)}, slot=slot, enchantment=int(enchantment) if enchantment else None
            )


def _mount(args: argparse.Namespace) -> gx.Model:
    if re.fullmatch("[0-9]{1,10}", args.mount):
        return gx.Model.open(data=args.data, display=int(args.mount))
    return gx.Model.open(args.mount, data=args.data)


def _attached(args: argparse.Namespace) -> list[tuple[str, gx.Model, str | None]]:
    """Each point with its model and animation. A --texture by type that names no point is for every model."""
    given, attached = _textures(args), []
    shared: dict[int | str, str] = {key: file for key, file in given[""].items() if isinstance(key, int)}
    animations = {point.lower(): name for point, name in _pairs(args.attach_animation, ANIMATION_FORM)}
    if unknown := animations.keys() - given.keys():
        raise gx.GxError(
            f"--attach-animation is for the model on {min(unknown)}, but no --attach names that point"
        )
    for point, file in _pairs(args.attach, ATTACH_FORM):
        model = _open(file, data=args.data, textures={**shared, **given[point.lower()]})
        attached.append((point, model, animations.get(point.lower())))
    return attached


def _textures(args: argparse.Namespace) -> dict[str, dict[int | str, str]]:
    """The files of --texture by key, under each lower-case point of --attach. "" has those with no point."""
    from renderer.game.model.textures import texture_key

    points = ["", *(point.lower() for point, _ in _pairs(args.attach, ATTACH_FORM))]
    given: dict[str, dict[int | str, str]] = {point: {} for point in points}
    for name, file in _pairs(args.texture, TEXTURE_FORM):
        point, _, type = name.rpartition(":")
        if point.lower() not in given:
            raise gx.GxError(
                f"--texture {name} is for the model on {point}, but no --attach names that point"
            )
        given[point.lower()][texture_key(type)] = file
    return given


def _pairs(texts: list[str], form: str) -> Iterator[tuple[str, str]]:
    for text in texts:
        name, _, file = text.partition("=")
        if not file:
            raise gx.GxError(f"{form}, not {text!r}")
        yield name, file
