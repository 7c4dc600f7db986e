"""`gxr convert`: textures to PNG and back, models and buildings to glTF, tables and caches to text."""

import argparse
from functools import partial
from pathlib import Path

from renderer.cli import inputs, models, options
from renderer.cli.batch import run_batch
from renderer.cli.inputs import Input
from renderer.cli.kind_commands import commands_of, own_options
from renderer.cli.report import report
from renderer.cli.tasks import Task, plan, sparing_inputs
from renderer.errors import GxError
from renderer.files import textures
from renderer.files.pictures import SAVE_OPTIONS
from renderer.formats.blp_writing import ENCODINGS
from renderer.kinds import BUILDING, KINDS, MODEL, TEXTURE, Kind, describe, kind_named, kind_of

FORMATS = list(dict.fromkeys(suffix for kind in KINDS for suffix in kind.converts_to))
USUAL_INPUTS = (".blp", ".wdb", ".dbc")  # the files that a folder gives where no format is named
EXPORTED = MODEL, BUILDING  # to glTF. Their own options choose a look, as they do for a picture.
CAMERA_OPTIONS = ("camera", "speed", "group")  # those of their options that mean nothing without a picture


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = "a file, a folder or an archive; on disk, else in the data"
    add("sources", nargs="*", metavar="SOURCE", help=about)
    options.add_output(parser, "a folder; or for one file, a name whose suffix picks the format")
    about = "what to write into a folder (default: png for textures, json for tables and caches)"
    add("--format", type=str.lower, choices=[suffix[1:] for suffix in FORMATS], help=about)
    options.add_data(parser)
    options.add_salvage(parser)
    options.add_client(add, "a building's own; it decides how the building is lit")
    add = parser.add_argument_group("textures").add_argument
    add("--level", type=int, default=0, metavar="N", help="the mip level (default 0, largest)")
    about = "of a BLP (default: DXT by the picture's alpha, and a palette for a part of a character)"
    add("--encoding", type=str.lower, choices=ENCODINGS, help=about)
    add("--resize", action="store_true", help="scale a picture to the nearest size that the client loads")
    for kind in EXPORTED:
        commands_of(kind).add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.level < 0:
        raise GxError(f"--level is {args.level}; levels count up from 0, the largest")
    if option := options.first_given(args, CAMERA_OPTIONS):
        raise GxError(f"{option} is for a picture, which `gxr render` makes")
    args.sources = args.sources or list(filter(None, [models.default_source(args)]))
    if not args.sources:
        raise GxError("name a source to convert; see `gxr convert --help`")
    out, to_file = Path(args.output), options.names_a_file(args.output)
    suffix = args.format and f".{args.format}"
    if to_file and len(args.sources) == 1 and (source := inputs.one_file(args.sources[0], args.data)):
        if suffix and suffix != out.suffix.lower():
            raise GxError(f"this name does not end in {suffix}; leave out --format, or name a folder", out)
        suffix, tasks = out.suffix.lower(), sparing_inputs([Task(source, out)])
    elif to_file and out.suffix.lower() in (*textures.SUFFIXES, *FORMATS):
        raise GxError("a folder or several files cannot go into one file; name a folder", out)
    else:
        kinds = _kinds_for(suffix)
        if not (found := inputs.find(args.sources, args.data, kinds)):
            advice = "; pictures need --format blp, and models and buildings --format glb"
            raise GxError(inputs.nothing_found(args.sources, kinds).text + advice * (not suffix))
        tasks = plan(found, out, lambda each: suffix or _usual_suffix(each, args), overwrite=args.overwrite)
    if (args.encoding or args.resize) and suffix != ".blp":
        raise GxError("--encoding and --resize are for writing BLP; name a .blp file, or give --format blp")
    return report(run_batch(partial(_convert, args), tasks), verbose=args.verbose)


def _kinds_for(suffix: str | None) -> list[Kind]:
    """The kinds of file to take from a folder, for outputs that have this suffix."""
    if suffix == ".blp":
        return [TEXTURE._replace(suffixes=tuple(SAVE_OPTIONS))]
    return [
        kind for kind in KINDS if (suffix in kind.converts_to if suffix else kind.suffixes[0] in USUAL_INPUTS)
    ]


def _convert(args: argparse.Namespace, input: Input, target: Path) -> None:
    source, args = input.open(args.data), options.changed(args, data=input.data_for(args.data))
    kind = kind_of(source)
    if not kind.converts_to:
        describe(source, data=args.data)  # this raises the better error if it only has such a name
        raise GxError(f"this is {kind.name}; `gxr render` makes a picture of one", source)
    owners = {
        TEXTURE: ["level", "encoding", "resize"],
        MODEL: list(own_options(MODEL)),
        BUILDING: [*own_options(BUILDING), "client"],
    }
    # A folder can hold both models and buildings, and each takes its own options.
    accepted = EXPORTED if args.format and kind in EXPORTED else [kind]
    for owner, names in owners.items():
        if owner not in accepted and (option := options.first_given(args, names)):
            raise GxError(f"{option} is for {owner.name}, and this is {kind.name}", source)
    if kind is not TEXTURE and target.suffix.lower() not in kind.converts_to:
        raise GxError(
            f"{kind.name} converts to {' or '.join(kind.converts_to)}; `gxr render` makes pictures", target
        )
    commands_of(kind).convert(source, target, args)


def _usual_suffix(source: Input, args: argparse.Namespace) -> str:
    """By content; but to look into each file of an archive would mean unpacking it twice."""
    try:
        kind = kind_named(source.name) if source.in_data else kind_of(source.open(args.data))
    except GxError:
        kind = TEXTURE  # the conversion meets the same error, and reports it
    return (kind.converts_to or TEXTURE.converts_to)[0]
