"""Choosing the subcommand, and turning errors into one line and an exit status."""

import argparse
import errno
import gc
import importlib
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import renderer
from renderer.cli.advice import Adviser, advised
from renderer.cli.signals import unwind_when_told_to_end
from renderer.cli.terminal import complain
from renderer.errors import GxError, MissingFileError, cause_of

# Each is a module of this package with `add_arguments(parser)` and `run(args) -> int`.
COMMANDS = {
    "render": "draw a sample or a file to a picture, or many to thumbnails",
    "view": "open samples or files in a window",
    "explain": "print a table's row as GL calls and GLSL, the tables as JSON, or a material's shaders",
    "probe": "list each fragment at one pixel of a picture, with every value on its way",
    "info": "describe a file, folder or archive, or with none the GL device",
    "check": "find what in files, folders or archives would break or look wrong in the client",
    "diff": "draw two versions of a file or a patch, and show what differs",
    "convert": "turn textures into PNG and back, models into glTF, and tables and caches into JSON or CSV",
}


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # As from Python 3.14. Before that, the value in `--eye -5,0,2` is taken for an option.
        self._negative_number_matcher = re.compile(r"-\.?\d")

    def error(self, message: str) -> NoReturn:
        complain("error", f"{message}; see `{self.prog} --help`")
        sys.exit(2)


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = _parse(words)
        with warnings.catch_warnings():
            adviser = Adviser()
            warnings.showwarning = lambda message, *_, **__: complain("warning", adviser.advised(message))
            args.data = _data_of(args)
            status: int = args.run(args)
        print(end="", flush=True)
        return status
    except (GxError, Warning) as error:  # PYTHONWARNINGS=error raises warnings
        complain("error", advised(error))
    except OSError as error:
        if not _is_closed_pipe(error):
            complain("error", GxError(cause_of(error), error.filename))
    except MemoryError:
        complain("error", "out of memory")
    except KeyboardInterrupt:
        return 130
    return 2 if words[:1] == ["diff"] else 1  # as with diff(1), whose 1 means that the files differ


def _data_of(args: argparse.Namespace) -> "renderer.Files":
    prefer_png = getattr(args, "prefer_png", False)
    try:
        return renderer.Files(*args.places, product=args.product, locale=args.locale, prefer_png=prefer_png)
    except MissingFileError as error:  # as a plain GxError, it gets no advice to give --data
        raise GxError(error.text, error.file) from None


def _is_closed_pipe(error: OSError) -> bool:
    """Whether the reader of our output has left, as `head` does. Windows calls that an invalid argument."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None
    return on_windows or isinstance(error, BrokenPipeError)


def _parse(words: list[str]) -> argparse.Namespace:
    """The subcommand's options. `run` is its function, and `given` has the names of those that were given."""
    parser = _Parser(prog="gxr", description="World of Warcraft's Gx layer, on OpenGL.")
    parser.add_argument("--version", action="version", version=f"gxr {renderer.__version__}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # importing the others would only slow the start
            command = importlib.import_module(f"renderer.cli.{name}")
            command.add_arguments(subparser)
            subparser.usage = _short_usage(subparser)
            subparser.set_defaults(run=command.run)
            args = subparser.parse_args(words[1:])  # so that an error points to this command's help
            args.given = {key for key, value in vars(args).items() if value != subparser.get_default(key)}
            return args
    return parser.parse_args(words or ["--help"])


def _short_usage(parser: argparse.ArgumentParser) -> str:
    """The usual line would list some fifty options, which the help then lists again."""
    needed = argparse.ArgumentParser(prog=f"{parser.prog} [OPTION ...]", add_help=False)
    for action in parser._actions:
        if action.required or not action.option_strings:
            needed._add_action(action)
    return needed.format_usage().removeprefix("usage: ").rstrip()


def command() -> NoReturn:
    """The whole process."""
    # If a standard stream is closed, the next file to be opened would take its place. So open devnull there.
    while (nowhere := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(nowhere, True)
    sys.stderr = sys.stderr or os.fdopen(2, "w", errors="backslashreplace")
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for text in (sys.stdout, sys.stderr):  # by default a pipe or a file gets a code page with few letters
            if isinstance(text, io.TextIOWrapper):
                text.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Our matrices are small, and a batch has a process on every core, so numpy's own threads only waste time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Until numpy has loaded there is nothing to clear up, and it would turn Ctrl-C into an ImportError.
    interrupt = signal.signal(signal.SIGINT, signal.SIG_DFL)
    importlib.import_module("numpy")
    signal.signal(signal.SIGINT, interrupt)
    unwind_when_told_to_end()
    status = main()
    for stream in (1, 2):  # Otherwise output that could not be written fails again at exit.
        os.dup2(nowhere, stream)
    gc.freeze()  # Otherwise Python visits every module's objects at exit, which is 5% of a short run.
    sys.exit(status)
