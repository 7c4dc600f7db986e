"""`gxr probe`: what a pixel shows, and why it has its colour."""

import argparse
import json
import re

import renderer as gx
from renderer.cli import sources
from renderer.cli.terminal import printable
from renderer.sheets.hits import hit_outcome, hit_steps, pick_rows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="one sample or file, as `gxr render` takes it")
    parser.add_argument("pixel", type=_pixel, metavar="X,Y", help="counted from the picture's top left")
    parser.add_argument("--json", action="store_true", help="print the thing and the fragments as data")
    sources.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.samples:
        raise gx.GxError("a probe is made with no multisampling; leave --samples out")
    source = sources.one_source(args.source, args.data)
    if source is None:
        raise gx.GxError("a probe takes one file, not a folder or an archive", args.source)
    sources.check_source(source, args)
    scene = sources.open_scene(source, args)
    x, y = args.pixel
    with gx.Device.offscreen(scene.size) as device:
        with device.probing(x, y) as hits:
            gx.draw_scene(device, scene, args.time or 0.0)
        picked = gx.pick(device, scene, x, y, args.time or 0.0)
    if args.json:
        shows = picked and _fields(picked, but=("placed", "draw"))
        found = {"pixel": args.pixel, "size": scene.size, "shows": shows}
        print(json.dumps(found | {"fragments": [_fragment(hit) for hit in hits]}, indent=2))
    elif not hits:
        print("No draw covers this pixel, so it has the background's colour.")
    else:
        paragraphs = [[f"{label:<11}{text}" for label, text in pick_rows(picked)]] if picked else []
        for hit in hits:
            steps = (f"  {label:<9}{text}" for label, text in hit_steps(hit))
            paragraphs.append([f"Draw {hit.number}, {hit_outcome(hit)}", *steps])
        print("\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs))
    return 0


def _fragment(hit: gx.Hit) -> dict[str, object]:
    material = hit.material
    shader = material.shader and material.shader.name
    about = {"name": material.name, "shader": shader, "blend": material.blend.name, "passed": hit.passed}
    return about | _fields(hit, but=("draw",))


def _fields(record: gx.Hit | gx.Pick, but: tuple[str, ...]) -> dict[str, object]:
    from renderer.records import plain

    return {name: plain(value) for name, value in vars(record).items() if name not in but}


def _pixel(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"\s*([0-9]{1,9})\s*,\s*([0-9]{1,9})\s*", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a pixel; write X,Y, such as 120,80")
    return int(match[1]), int(match[2])
