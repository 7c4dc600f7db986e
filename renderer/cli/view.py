"""`gxr view`: a window on anything that `gxr render` takes."""

import argparse

import renderer as gx
from renderer import samples
from renderer.cli import options, sources
from renderer.cli.advice import advised
from renderer.cli.inputs import Input
from renderer.cli.kind_commands import own_options
from renderer.cli.terminal import complain
from renderer.kinds import DRAWABLE

# A kind's other options name parts of one file, and would be wrong for the next one that is opened.
LASTING_OPTIONS = ("blend", "over")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = f"{sources.SOURCE_HELP} (default: the samples)"
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help=about)
    sources.add_arguments(parser)
    parser.set_defaults(plays=True)


def run(args: argparse.Namespace) -> int:
    names = sources.named(args) or [samples.NAMES[0]]
    if len(names) == 1 and (single := sources.one_source(names[0], args.data)):
        named, first, others = {str(single): single}, str(single), list(samples.NAMES)
        kinds = {sources.kind_of_source(single, args)}
    else:
        named = _usable(sources.find(names, args.data))
        first, others, kinds = None, list(named), sources.kinds_by_name(named.values())
    if named:
        sources.check_options(", ".join(names), kinds, args, LASTING_OPTIONS)
    defaults = {name: value for kind in DRAWABLE for name, value in own_options(kind).items()}
    forgotten = {name: value for name, value in defaults.items() if name not in LASTING_OPTIONS}
    for_other_files = options.changed(args, **forgotten, eye=None, target=None)

    def opener(name: str, client: gx.Client | None) -> gx.Scene:
        if (source := named.get(name) or sources.one_source(name, args.data)) is None:
            raise gx.GxError("drop one file; a folder or an archive goes on the command line", name)
        own = args if name in named else for_other_files
        return sources.open_scene(source, own if client is None else options.changed(own, client=client))

    gx.view(first, time=args.time or 0.0, others=others, opener=opener, echo=complain, wording=advised)
    return 0


def _usable(found: list[Input]) -> dict[str, Input]:
    """By name and in order, having complained of the rest."""
    for each in found:
        if each.refusal:
            complain("error", f"{each}: {each.refusal}")
    return {str(each): each for each in sorted(found, key=str) if not each.refusal}
