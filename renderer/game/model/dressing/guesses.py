"""Skins for a creature or an item that no table describes, guessed from the game's usual file names."""

import re
from collections.abc import Collection, Iterator

from renderer.files.file import bare_name
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.game.model.dressing.displays import SKIN_TYPES
from renderer.game.model.dressing.items import RACE_SUFFIX
from renderer.game.model.dressing.supply import BODY, ITEM

# Words after the model's name that mark a file as something other than a skin, or as not the first skin.
NO_SKIN = re.compile("glow|refl|facelower|faceupper|naked|scalp|_extra")
LESSER_PART = re.compile("(wing|armou?r|saddle|mane|hair|eye|weapon|tail|horn|fx|effect)s?")
MAIN_PART = re.compile("_?(skin|body)")


def guess(m2: M2, search: Search, taken: Collection[str] = ()) -> dict[int, str]:
    """The names of files beside the model, by texture type. Those in `taken` already have another use."""
    types = {slot.type for slot in m2.textures}
    # A model without texture coordinates has no skin, so a file with its name must be something else.
    if not m2.vertices["tc"].view("<u4").any():
        return {}
    used = {bare_name(name).lower() for name in (*taken, *(slot.name for slot in m2.textures))}
    stem = search.file.stem.lower()

    def named_after(model: str) -> dict[str, str]:
        return {
            name: rest
            for name, rest in _textures_named_after(search, model)
            if bare_name(name).lower() not in used
        }

    files = named_after(stem)
    if BODY in types:
        return _first(BODY, [name for name, rest in files.items() if re.match("skin|$", rest)])
    if skins := sorted(types.intersection(SKIN_TYPES)):
        if not files:
            shared = next(filter(None, map(named_after, _originals_of(search))), {}).items()
            # RabbitGold2 takes RabbitSkin2_Gold before RabbitSkin2_Brown.
            files = dict(sorted(shared, key=lambda each: not any(word in stem for word in _words(each[1]))))
        return _first(skins[0], list(files)) if len(skins) == 1 else _guess_several_skins(skins, files)
    return _first(ITEM, list(files)) if ITEM in types else {}


def _guess_several_skins(types: list[int], files: dict[str, str]) -> dict[int, str]:
    """For a model with several skins. A file's name must say which it is: Wolf2Grey is the second."""
    numbered = {name: re.search(r"(?<!\d)0?([1-3])(?!\d)", rest) for name, rest in files.items()}
    skin_of = {name: SKIN_TYPES[int(match[1]) - 1] for name, match in numbered.items() if match}
    parts = {name: match[1] for name, rest in files.items() if (match := LESSER_PART.search(rest))}
    for name in files.keys() - skin_of.keys():
        if name not in parts:
            skin_of[name] = SKIN_TYPES[0]
        elif len(types) == 2 and len(set(parts.values())) == 1:  # so they must be the second skin
            skin_of[name] = types[1]
    guesses: dict[int, str] = {}
    for type in types:
        names = [name for name in files if skin_of.get(name) == type]
        if guesses:  # prefer a file whose name has the same words, such as Grey, as the first skin's
            first = _words(files[next(iter(guesses.values()))])
            names.sort(key=lambda name: len(first ^ _words(files[name])))
        guesses |= _first(type, names)
    return guesses


def _originals_of(search: Search) -> Iterator[str]:
    """The models that this one may be a variant of: Imp2 for Imp2_NoFlames, and Rabbit2 for RabbitGold2.

    Each lies beside it, or has given the folder its name.
    """
    stem = search.file.stem.lower()
    models = [name[:-3] for name in search.names_beside(stem[:3]) if name.endswith(".m2")]
    for model in sorted([*models, *search.full_name.lower().split("/")[-2:-1]], key=len, reverse=True):
        letters = model.rstrip("0123456789")
        number = model[len(letters) :]
        if stem.startswith(f"{model}_") or (
            number and re.fullmatch(f"{re.escape(letters)}[a-z_]+{number}", stem)
        ):
            yield model


def _textures_named_after(search: Search, stem: str) -> Iterator[tuple[str, str]]:
    """The BLPs that are named after a model and not after a longer one, each with the rest of its name."""
    own = _spellings(stem)
    for start in own:
        names = search.names_beside(start)
        models = [spelling for name in names if name.endswith(".m2") for spelling in _spellings(name[:-3])]
        longer_models = tuple(model for model in models if model not in own and model.startswith(start))
        rests = {name: name[len(start) : -4] for name in names if name.endswith(".blp")}
        for name in sorted(rests, key=lambda name: (not MAIN_PART.match(rests[name]), name)):
            if not name.startswith(longer_models) and not NO_SKIN.search(rests[name]):
                yield name, rests[name]


def _spellings(stem: str) -> list[str]:
    """How the names of a model's textures can begin: Helm_A for Helm_A_HuM, WolfSkin2 for Wolf2."""
    rewrites = (RACE_SUFFIX.pattern, ""), ("^[lr]shoulder", "shoulder"), (r"(?<=[a-z])(\d+)$", r"skin\1")
    return list(dict.fromkeys([stem, *(re.sub(pattern, new, stem) for pattern, new in rewrites)]))


def _words(text: str) -> set[str]:
    return set(re.findall("[a-z]+", LESSER_PART.sub(" ", MAIN_PART.sub(" ", text))))


def _first(type: int, names: list[str]) -> dict[int, str]:
    return {type: names[0]} if names else {}
