"""`gxr diff`: draws two versions of a file or a patch with one camera, and shows what differs."""

from renderer.cli.diff.command import add_arguments, run

__all__ = ["add_arguments", "run"]
