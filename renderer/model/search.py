"""The names of the files that belong to a model."""

from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2


def find_skin(m2: M2, search: Search) -> File | None:
    """The most detailed skin file that there is."""
    named = [f"{search.file.stem}{view:02}.skin" for view in range(4)]
    numbers = m2.numbers.skins[: m2.view_count] if m2.numbers else ()
    numbered = filter(None, (search.by_id(number, ".skin") for number in numbers))
    return search.beside(named[:1]) or next(numbered, None) or search.beside(named[1:])


def anim_name(m2: M2, search: Search, number: int) -> str:
    """The classic name of the file with a sequence's keys."""
    id, variation, *_ = m2.sequences[number]
    return f"{search.file.stem}{id:04}-{variation:02}.anim"


def find_anim(m2: M2, search: Search, number: int) -> File | None:
    """The file with a sequence's keys."""
    id, variation, *_ = m2.sequences[number]
    file_id = m2.numbers.anims.get((id, variation), 0) if m2.numbers else 0
    return search.beside([anim_name(m2, search, number)]) or search.by_id(file_id, ".anim")


def namesakes(search: Search) -> list[File]:
    """The BLPs beside the model whose names begin with its own, and not with a longer model's."""
    stem = search.file.stem.lower()
    names = search.names_beside(stem)
    rivals = tuple(name[:-3] for name in names if name.endswith(".m2") and name[:-3] != stem)
    ours = [name for name in names if name.endswith(".blp") and not name.startswith(rivals)]
    return [file for name in ours if (file := search.beside([name]))]
