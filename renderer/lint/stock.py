"""A list of the stock client's files, for a CI that cannot have the client itself."""

from renderer.files.file import as_text, folded
from renderer.files.search import OLD_MODEL_SUFFIXES


def stock_name(reference: str | int) -> str:
    """A stored path or file id as a list of the game's files has it: folded, and with .m2 for .mdx."""
    name = folded(str(reference))
    return f"{name[:-4]}.m2" if name.endswith(OLD_MODEL_SUFFIXES) else name


class Stock:
    """From lines that are each a name, or `id;name` as in the community listfile."""

    def __init__(self, data: bytes = b"") -> None:
        self._entries = set(map(str.strip, folded(as_text(data)).replace(";", "\n").splitlines())) - {""}

    def __contains__(self, reference: str | int) -> bool:
        return stock_name(reference) in self._entries

    def __bool__(self) -> bool:
        return bool(self._entries)

    def has_beside(self, full_name: str, base_name: str) -> bool:
        """Whether it has a file in the folder of another, whose name in the game is an end of `full_name`."""
        *folders, _ = full_name.split("/")
        return any("/".join([*folders[start:], base_name]) in self for start in range(len(folders)))
