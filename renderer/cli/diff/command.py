"""The options of `gxr diff`, and its steps for two files and for two patches."""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import renderer as gx
from renderer.cli import inputs, maps, options, sources
from renderer.cli.batch import Outcome, run_batch
from renderer.cli.diff import page, pictures
from renderer.cli.diff.page import Difference
from renderer.cli.diff.pictures import Version
from renderer.cli.diff.reach import MODELS, OUTDOORS, reach
from renderer.cli.diff.versions import Versions, changed_names, open_versions
from renderer.cli.inputs import Input
from renderer.cli.report import report
from renderer.cli.tasks import Task, plan
from renderer.cli.terminal import complain, printable
from renderer.files.disk import refuse_an_input
from renderer.files.pictures import check_image_path, write_image
from renderer.files.search import Search
from renderer.formats.adt.wdt import read_wdt
from renderer.game.model.dressing.displays import display_ids
from renderer.kinds import drawable_kind_of

SAME, DIFFERENT, TROUBLE = 0, 1, 2  # the exit statuses, as those of diff(1)
MAX_DISPLAYS = 8  # the most that are drawn of one model; a changed helmet is worn by hundreds


class Subject(NamedTuple):
    """Something to draw in both versions of a patch."""

    name: str
    causes: tuple[str, ...]  # the changed files that reach it
    display: int | None = None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", help="a texture, model, building or tile, or a patch's folder or archive")
    add("new", metavar="NEW", help="the same, as it is now")
    options.add_output(parser, "a folder; for two files also a picture; or one .html file that holds all")
    about = "how much a pixel may differ, out of 255 (default 0)"
    add("--tolerance", type=int, default=0, metavar="N", help=about)
    add("--patch-only", action="store_true", help="do not look for what in the data uses the changed files")
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.tolerance < 255:
        raise gx.GxError(f"--tolerance is {args.tolerance}; it must be 0 to 254")
    maps.check_options(args)
    args.size, out = args.size or pictures.SIZE, Path(args.output)
    old, new = (inputs.one_file(name, args.data) for name in (args.old, args.new))
    for source in filter(None, (old, new)):
        source.open(args.data)
    if bool(old) != bool(new):
        raise gx.GxError("compare a file with a file, or a folder or an archive with another")
    is_file = options.names_a_file(args.output)
    if is_file and out.suffix.lower() == ".html":
        with TemporaryDirectory() as folder:
            outcomes = _compare(old, new, Path(folder), args)
            page.write_single_page(out, outcomes, args)
    elif is_file and old and new:
        check_image_path(out)
        outcomes = _compare_files(old, new, [Task(new, out)], args)
    elif is_file:
        raise gx.GxError("two patches cannot go into one picture; name a folder, or a .html file", out)
    else:
        outcomes = _compare(old, new, out, args)
        page.write_folder_page(out, outcomes, args)
    failed = report(outcomes, verbose=args.verbose)
    different = page.differing(outcomes)
    for outcome in different:
        print(printable(f"{outcome.task.source}: {outcome.result}"))
    print(page.totals(outcomes))
    return DIFFERENT if different else TROUBLE if failed else SAME


def _compare(old: Input | None, new: Input | None, out: Path, args: argparse.Namespace) -> list[Outcome]:
    if not (old and new):
        return _compare_patches(out, args)
    return _compare_files(old, new, plan([new], out, lambda _: ".diff.png", overwrite=args.overwrite), args)


def _compare_files(old: Input, new: Input, tasks: list[Task], args: argparse.Namespace) -> list[Outcome]:
    before, after = (Version(each.open(args.data), args) for each in (old, new))
    sources.check_options(str(new), [drawable_kind_of(after.file)], args)
    return run_batch(partial(_draw_files, before, after), tasks)


def _draw_files(old: Version, new: Version, source: Input, target: Path) -> Difference:
    comparison = pictures.compare(old, new)
    refuse_an_input(target, comparison.files)
    write_image(target, pictures.sheet(comparison))
    return Difference(comparison.share, comparison.summary)


def _compare_patches(out: Path, args: argparse.Namespace) -> list[Outcome]:
    versions = open_versions(args.old, args.new, args.data)
    changed = changed_names(versions)
    in_data = [] if args.patch_only or not changed or args.data._installs else args.data.names()
    spellings = {name.lower(): name for name in in_data if name.lower().endswith(MODELS + OUTDOORS)}
    spellings |= versions.names
    reached = reach(versions, changed, spellings)

    def subject(name: str, causes: set[str], display: int | None = None) -> Subject:
        return Subject(spellings[name], tuple(spellings[cause] for cause in sorted(causes - {name})), display)

    subjects = []
    for name, displays in reached.items():
        if _is_map_of_tiles(versions, name):
            continue
        subjects += [subject(name, displays[each], each) for each in list(displays)[:MAX_DISPLAYS]]
        if (more := len(displays) - MAX_DISPLAYS) > 0:
            text = f"{more:,} more of its displays have changed, and are not drawn"
            complain("note", f"{spellings[name]}: {text}")
    outcomes = _draw_all(versions, subjects, out, args)
    # A texture is shown by itself only if nothing else shows it, as is so for an icon.
    shown = {cause.lower() for outcome in page.differing(outcomes) for cause in outcome.result.causes}
    textures = [subject(name, set()) for name in changed - shown if name.endswith(".blp")]
    return outcomes + _draw_all(versions, textures, out, args)


def _is_map_of_tiles(versions: Versions, name: str) -> bool:
    """Such a map's tiles are drawn, and not the map."""
    try:
        files = [file for data in versions[:2] if name.endswith(".wdt") and (file := data.find(name))]
        return bool(files) and all(file.parse(read_wdt).building is None for file in files)
    except gx.GxError:
        return False


def _draw_all(
    versions: Versions, subjects: list[Subject], out: Path, args: argparse.Namespace
) -> list[Outcome]:
    by_input = {}
    for each in sorted(subjects, key=lambda each: (each.name.lower(), each.display or 0)):
        label = f"{each.name}, display {each.display}" if each.display else each.name
        picture = f"{each.name}.display-{each.display}.png" if each.display else f"{each.name}.png"
        by_input[Input(label, picture, in_data=True, refusal=inputs.refusal_of(each.name))] = each
    tasks = plan(by_input, out, lambda _: ".png", overwrite=args.overwrite)
    return run_batch(partial(_draw_subject, versions, by_input, args), tasks)


def _draw_subject(
    versions: Versions, subjects: dict[Input, Subject], args: argparse.Namespace, source: Input, target: Path
) -> Difference:
    name, causes, display = subjects[source]

    def version_in(data: gx.Files) -> Version | None:
        if not (file := data.find(name)) or (display and display not in display_ids(Search.of(file, data))):
            return None
        return Version(file, args).using(data=data, display=display or args.display)

    comparison = pictures.compare(version_in(versions.old), version_in(versions.new), causes)
    if comparison.share:
        write_image(target, pictures.sheet(comparison))
    return Difference(comparison.share, comparison.summary, causes)
