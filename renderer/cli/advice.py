"""Which option helps with which problem. The library's messages name none, since a program has none."""

from renderer.errors import GxWarning, MissingFileError, SeveralGamesError, TextureSizeError

FOR_MISSING_FILES = "--data names a place to look in"  # also for every code that starts with "missing-"
FOR_CODE = {
    "guessed-texture": "--texture TYPE=FILE gives another",
    "unsupplied-texture": "give one with --texture TYPE=FILE",
}


class Adviser:
    """Words the messages of one run, and gives each piece of advice only once."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def advised(self, problem: object, message: str | None = None) -> str:
        """The message, by default the problem's own, followed by any advice that is new."""
        message, advice = message or str(problem), _advice_for(problem)
        if advice is None or advice in self._given:
            return message
        self._given.add(advice)
        return f"{message}; {advice}"


def advised(problem: object) -> str:
    """The problem's message, followed by any advice for it."""
    return Adviser().advised(problem)


def _advice_for(problem: object) -> str | None:
    if isinstance(problem, GxWarning):
        return FOR_MISSING_FILES if problem.code.startswith("missing-") else FOR_CODE.get(problem.code)
    if isinstance(problem, SeveralGamesError):
        return "or name one with --product"
    if isinstance(problem, TextureSizeError):
        return "`gxr convert --resize` gives it that size"
    return FOR_MISSING_FILES if isinstance(problem, MissingFileError) else None
