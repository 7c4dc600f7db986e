"""One warning that sums up all that a building or a map lacks, which can be thousands of files."""

from typing import Literal

from renderer.errors import GxError, GxWarning, counted, give_warning
from renderer.files.file import base_name

MissingKind = Literal[
    "texture", "doodad", "building", "group", "skybox", "clutter model", "tile", "tile part"
]

_MAX_NAMED = 3  # of each kind
_MISSING = "missing-"  # the start of the code of every file that is not found


class Summary:
    """Collects warnings, and takes each only once."""

    def __init__(self, file: object) -> None:
        self._file = file
        self._known: set[tuple[str | None, ...]] = set()
        self.untold: list[GxWarning] = []

    def add(self, warning: GxWarning) -> None:
        # A file is missing only once, however many others name it, and however they spell it.
        key: tuple[str | None, ...] = warning.code, warning.file, warning.text
        if warning.code.startswith(_MISSING) and warning.subject:
            key = warning.code, warning.subject.lower().replace("/", "\\")
        if key not in self._known:
            self._known.add(key)
            self.untold.append(warning)

    def add_missing(self, kind: MissingKind, name: str) -> None:
        self.add(
            GxWarning(_MISSING + kind.replace(" ", "-"), f"the {kind} {name} is not found", self._file, name)
        )

    def add_error(self, error: GxError) -> None:
        """Note a file that could not be read, and that is left out of the picture."""
        self.add(GxWarning("damaged-file", error.text, error.file, error.file))

    def tell(self) -> None:
        """Give one warning for all that was added since the last one."""
        details, self.untold = tuple(self.untold), []
        missing: dict[str, list[str]] = {}
        others = []
        for each in details:
            if each.code.startswith(_MISSING) and each.subject:
                kind = each.code.removeprefix(_MISSING).replace("-", " ")
                missing.setdefault(kind, []).append(each.subject)
            else:
                others.append(each.text if each.file == str(self._file) else str(each))
        clauses = others[:_MAX_NAMED]
        if len(others) > _MAX_NAMED:
            clauses.append(f"and {len(others) - _MAX_NAMED:,} more such faults")
        if missing:
            clauses.append(
                f"not found: {', '.join(_some_of(kind, names) for kind, names in missing.items())}"
            )
        if details:
            code = "missing-files" if missing else details[0].code
            give_warning(GxWarning(code, "; ".join(clauses), self._file, details=details))


def _some_of(kind: str, names: list[str]) -> str:
    listed = ", ".join(map(base_name, names[:_MAX_NAMED])) + ", ..." * (len(names) > _MAX_NAMED)
    return f"{counted(len(names), kind)} ({listed})"
