"""Choosing the subcommand, and turning errors into one line and an exit status."""

import argparse
import gc
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from renderer.cli.terminal import complain
from renderer.errors import GxError

# Each is a module of this package with `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "render": "draw a sample, texture, model or folder to a picture",
    "view": "open a sample, texture or model in a window",
    "explain": "print the GL calls and GLSL of a blend, texture blend or vertex format",
    "info": "describe a file, or with no file the GL device",
    "convert": "turn textures into PNG and WDB caches into JSON or CSV",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="gxr", description="World of Warcraft's Gx layer, on OpenGL.")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # importing the others would only slow the start
            command = importlib.import_module(f"renderer.cli.{name}")
            command.add_arguments(subparser)
            subparser.set_defaults(run=command.run)
    args = parser.parse_args(words or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain("warning", message)
            status: int = args.run(args)
        sys.stdout.flush()
    except GxError as error:
        complain("error", error)
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def command() -> NoReturn:
    """The whole process."""
    status = main()
    gc.freeze()  # or Python looks through every module's objects on its way out, for 5% of a short run
    sys.exit(status)
