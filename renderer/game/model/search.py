"""Finding the files that belong to a model: by file id where it has one, and by the classic name."""

from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import Timeline


def find_skin(m2: M2, search: Search) -> File | None:
    """The most detailed skin file that there is."""
    named = [f"{search.file.stem}{view:02}.skin" for view in range(4)]
    numbers = m2.numbers.skins[: m2.view_count] if m2.numbers else ()
    first, *lesser = numbers or [0]
    numbered = filter(None, (search.by_id(number, ".skin") for number in lesser))
    return search.part(named[0], first) or next(numbered, None) or search.beside(named[1:])


def find_skeleton(id: int, search: Search) -> File | None:
    """The .skel file that a model names by this file id."""
    return search.by_id(id, ".skel") or search.beside([f"{search.file.stem}.skel"])


def find_model(name: str, search: Search) -> File | None:
    """A model that an emitter names, by its path or as NUMBER.m2."""
    number = name.removesuffix(".m2")
    return search.by_id(int(number), ".m2") if number.isdecimal() else search.find(name)


def find_texture(m2: M2, search: Search, number: int) -> File | None:
    """The file that a texture slot names, if it names one."""
    ids = m2.numbers.textures[number : number + 1] if m2.numbers else []
    name = m2.textures[number].name
    return search.by_id(max(ids, default=0), ".blp") or (search.texture(name) if name else None)


def anim_name(timeline: Timeline, search: Search, number: int) -> str:
    """The classic name of the file with a sequence's keys."""
    id, variation, *_ = timeline.sequences[number]
    return f"{search.file.stem}{id:04}-{variation:02}.anim"


def find_anim(timeline: Timeline, search: Search, number: int) -> File | None:
    """The file with a sequence's keys."""
    id, variation, *_ = timeline.sequences[number]
    numbered = search.by_id(timeline.anim_files.get((id, variation), 0), ".anim")
    return numbered or search.beside([anim_name(timeline, search, number)])


def missing_anim(m2: M2, search: Search, number: int) -> str | None:
    """The name of the file that one of the model's sequences needs, if that is not found."""
    sequence = m2.sequences[number]
    timeline = m2.parent.bone_timeline if sequence.inherited and m2.parent else m2.rig.bone_timeline
    if not sequence.external or find_anim(timeline, search, sequence.source):
        return None
    return anim_name(timeline, search, sequence.source)
