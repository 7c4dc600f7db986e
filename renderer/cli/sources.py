"""From SOURCE and the options that `gxr render` and `gxr view` share, to a Scene."""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import renderer as gx
from renderer import samples
from renderer.cli import cameras, options
from renderer.cli.kind_commands import DRAWABLE, commands_of, options_given
from renderer.errors import naming
from renderer.kinds import Kind, drawable_kind_of

SOURCE_HELP = f"a sample ({', '.join(samples.NAMES)}), {', '.join(kind.name for kind in DRAWABLE)}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    options.add_data(parser)
    add("--size", type=options.size, metavar="WxH", help="in pixels (default: the source's own)")
    add("--client", metavar="NAME", help="legion (the default; a model's own version), cataclysm or wrath")
    add("--time", type=options.finite, metavar="SECONDS", help="the moment to show")
    add("--hour", type=options.hour, metavar="H", help="the time of day, 0 to 24 (default: noon)")
    stand = parser.add_mutually_exclusive_group().add_argument
    stand("--angle", type=options.angle, metavar="AZ,EL", help="where the camera stands, in degrees")
    stand("--eye", type=options.point, metavar="X,Y,Z", help="where the camera stands, in the world")
    add("--target", type=options.point, metavar="X,Y,Z", help="the point that the camera looks at")
    add("--background", type=options.color, metavar="COLOR", help="a name or #RRGGBB")
    add("--samples", type=int, metavar="N", help="of multisampling; 0 turns it off")
    add("--water-detail", choices=("0", "1", "2"), help="old, screen-space reflection, dynamic reflection")
    for kind in DRAWABLE:
        commands_of(kind).add_arguments(parser)


def open_scene(source: str, args: argparse.Namespace) -> gx.Scene:
    """The scene of a sample or a file, with all the options applied."""
    if (kind := kind_of_source(source)) is None:
        scene = cameras.turned(samples.sample(source, args.client or gx.Client.LEGION), args.angle)
    else:
        scene = commands_of(kind).open_scene(Path(source), args)
    scene = cameras.moved(scene, args.eye, args.target)
    if args.water_detail is not None and scene.water is not None:
        scene.water = replace(scene.water, detail=gx.WaterDetail.of(args.water_detail))
    chosen = {name: getattr(args, name) for name in ("size", "samples", "background")}
    return replace(scene, **{name: value for name, value in chosen.items() if value is not None})


def check_options(
    source: str, kinds: Collection[Kind | None], args: argparse.Namespace, spared: Collection[str] = ()
) -> None:
    """Refuse an option that would do nothing to a source of these kinds."""
    for name, takers in options_given(args).items():
        if name not in spared and not set(takers) & set(kinds):
            wanted = " or ".join(kind.name for kind in takers) or "a scene under the open sky"
            raise gx.GxError(f"--{name.replace('_', '-')} is for {wanted}, and {source} is none")


def kind_of_source(source: str) -> Kind | None:
    """None for a sample. A sample's name means the sample; write ./NAME for a file of that name."""
    path = Path(source)
    if source.lower() in samples.NAMES:
        return None
    with naming(path):
        if not path.suffix and not path.exists():
            raise gx.GxError(f"no such file, and no sample; choose from {', '.join(samples.NAMES)}")
    return drawable_kind_of(path)
