"""All that a check can find. The names are stable: users' scripts and `--ignore` rely on them.

docs/check.md says what each means.
"""

from typing import NamedTuple

ERRORS = (
    "damaged",
    "unreadable",
    "not-blp",
    "not-power-of-two",
    "version",
    "blend-mode",
    "shader",
    "alpha-format",
    "missing-texture",
    "missing-skin",
    "missing-anim",
    "missing-skeleton",
    "missing-display-skin",
    "missing-model",
    "missing-group",
    "missing-doodad",
    "missing-building",
    "missing-tile",
)
WARNINGS = (
    "no-mips",
    "old-version",
    "misplaced",
    "missing-unused",
    "unnamed",
    "bad-index",
    "unlisted-tile",
    "no-owner",
    "not-checked",
)


class Finding(NamedTuple):
    """One fault of one file."""

    file: str
    name: str  # one of ERRORS and WARNINGS
    message: str
    subject: str | None = None  # the file that is not found, as it is named

    @property
    def severity(self) -> str:
        """Either "error" or "warning"."""
        return "error" if self.name in ERRORS else "warning"
