"""From SOURCE and the options that `gxr render` and `gxr view` share, to a Scene."""

import argparse
import re
from collections.abc import Collection, Iterable, Sequence

import renderer as gx
from renderer import samples
from renderer.cli import cameras, inputs, maps, models, options
from renderer.cli.inputs import Input
from renderer.cli.kind_commands import commands_of, own_options
from renderer.files.file import File
from renderer.files.lookup import Files
from renderer.gx.screen import SCREEN_EFFECTS
from renderer.kinds import DRAWABLE, TEXTURE, Kind, drawable_kind_of, kind_named
from renderer.scene_options import scene_with

SOURCE_HELP = (
    f"a sample ({', '.join(samples.NAMES)}), {', '.join(kind.name for kind in DRAWABLE)}, "
    "or a folder or archive of them; on disk, else in the data"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser, prefer_png=True)
    # A model is framed differently if it will move, which only `render` and `view` can ask for.
    parser.set_defaults(turntable=False, frames=None, plays=False)

    add = parser.add_argument_group("the picture, for every source").add_argument
    add("--size", type=options.size, metavar="WxH", help="in pixels (default: the source's own)")
    options.add_client(add, "a file's own, or else legion")
    add("--time", type=options.finite, metavar="SECONDS", help="the moment to show")
    add("--hour", type=options.hour, metavar="H", help="the time of day, 0 to 24; outdoors, noon by default")
    add("--effect", choices=SCREEN_EFFECTS, help="the screen effect; outdoors, glow by default")
    add("--background", type=options.color, metavar="COLOR", help="a name or #RRGGBB")
    add("--samples", type=int, metavar="N", help="samples a pixel for multisampling; 0 turns it off")
    about = "0 is the old water, 1 adds screen-space reflection, and 2 dynamic reflection"
    add("--water-detail", type=int, choices=(0, 1, 2), help=about)

    camera = parser.add_argument_group("the camera, for every source")
    add, stand = camera.add_argument, camera.add_mutually_exclusive_group().add_argument
    stand("--angle", type=options.angle, metavar="AZ,EL", help="where the camera stands, in degrees")
    stand("--eye", type=options.point, metavar="X,Y,Z", help="where the camera stands, in the world")
    add("--target", type=options.point, metavar="X,Y,Z", help="the point that the camera looks at")
    add("--fov", type=options.number_from(0.01, 179), metavar="DEGREES", help="the vertical field of view")

    for kind in DRAWABLE:
        commands_of(kind).add_arguments(parser)


def named(args: argparse.Namespace) -> list[str]:
    """The sources on the command line; with none there, those that --display, --map or --gps stand for."""
    return args.sources or list(filter(None, [models.default_source(args), maps.default_source(args)]))


def one_source(name: str, data: Files) -> Input | None:
    """As `inputs.one_file`, but a sample's name means the sample. Write ./NAME for a file of that name."""
    if name.lower() in samples.NAMES:
        return Input(name.lower(), name.lower())
    source = inputs.one_file(name, data)
    may_be_misspelt = re.fullmatch(r"\w{1,30}", name) and not (name.isdecimal() or data._installs)
    if source and source.refusal and may_be_misspelt:
        return source._replace(refusal=f"no such file, and no sample; choose from {', '.join(samples.NAMES)}")
    return source


def find(names: Sequence[str], data: Files) -> list[Input]:
    """All that there is to draw. A folder gives its textures only if it has nothing else."""
    found = []
    for name in names:
        if single := one_source(name, data):
            found.append(single)
        else:
            solid = inputs.find([name], data, [kind for kind in DRAWABLE if kind is not TEXTURE])
            found += solid or inputs.find([name], data, [TEXTURE])
    if not found:
        raise inputs.nothing_found(names, DRAWABLE)
    return inputs.without_parts(inputs.distinct(found))


def kind_of_source(source: Input, args: argparse.Namespace) -> Kind | None:
    """By content; None for a sample."""
    return None if _is_sample(source) else drawable_kind_of(source.open(args.data))


def kinds_by_name(found: Iterable[Input]) -> set[Kind | None]:
    """The drawable kinds that the names suggest, for when there are too many files to look into."""
    return {None if _is_sample(each) else kind_named(each.name) for each in found} & {None, *DRAWABLE}


def open_scene(source: Input, args: argparse.Namespace) -> gx.Scene:
    """The scene of a sample or a file, with all the options applied."""
    if not _is_sample(source):
        return scene_of_file(source.open(args.data), options.changed(args, data=source.data_for(args.data)))
    sample = samples.sample(source.name, args.client or gx.Client.LEGION)
    return with_options(cameras.turned(sample, args.angle), args)


def scene_of_file(file: File, args: argparse.Namespace) -> gx.Scene:
    return with_options(commands_of(drawable_kind_of(file)).open_scene(file, args), args)


def with_options(scene: gx.Scene, args: argparse.Namespace) -> gx.Scene:
    """The scene with those options applied that mean the same for every kind."""
    names = "fov", "hour", "effect", "size", "samples", "background", "water_detail"
    fields = {name: value for name in names if (value := getattr(args, name)) is not None}
    if args.hour is not None and not scene.sky:
        fields["sky"] = gx.Sky(args.data)
    elif not scene.sky:  # a background takes the place of a sky, but not of a sample's own backdrop
        fields["backdrop"] = scene.backdrop
    return scene_with(cameras.moved(scene, args.eye, args.target), fields)


def check_options(
    source: str, kinds: Collection[Kind | None], args: argparse.Namespace, spared: Collection[str] = ()
) -> None:
    """Refuse an option that would do nothing to a source of these kinds, or beside another option."""
    for kind in DRAWABLE:
        names = [name for name in own_options(kind) if name not in spared]
        if kind not in kinds and (option := options.first_given(args, names)):
            raise gx.GxError(f"{option} is for {kind.name}, and {source} is not one")
    maps.check_options(args)


def check_source(source: Input, args: argparse.Namespace) -> None:
    """The same for one source, whose kind is told by its content."""
    check_options(str(source), [kind_of_source(source, args)], args)


def _is_sample(source: Input) -> bool:
    return not source.in_data and source.name in samples.NAMES
