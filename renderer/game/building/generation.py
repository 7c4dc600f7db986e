"""Choosing whether a building follows 1.12's rules for vertex colours. Its version field does not say."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

import renderer as gx
from renderer.files.file import File
from renderer.files.search import Search
from renderer.formats.m2.layouts import BURNING_CRUSADE
from renderer.game.building.loading import LATER_LIGHT_FLAGS, Wmo
from renderer.gx.wmo import WmoRootFlag

_SAMPLED_MODELS = 9
# With the unified flag, no group of Wrath's that was measured has a mean colour above 85.
_BRIGHTEST_UNIFIED_MEAN = 100

_samples: "WeakKeyDictionary[gx.Files, list[bool]]" = WeakKeyDictionary()


def open_wmo(search: Search, client: gx.Client | None = None) -> Wmo:
    """A building's files, read for a client. With no client, the files and their surroundings decide."""
    wmo = Wmo(search)
    if client is gx.Client.VANILLA or (client is None and _is_for_vanilla(wmo)):
        wmo.client = gx.Client.VANILLA
    return wmo


def _is_for_vanilla(wmo: Wmo) -> bool:
    """Go by the versions of its doodads, else by those of the data's models, else by its vertex colours."""
    colored_outside = any(
        group.light is not None and not wmo.indoor[number] for number, group in wmo.groups.items()
    )
    if wmo.root.modern or not (colored_outside or wmo.root.flags & LATER_LIGHT_FLAGS):
        return False  # 1.12 cannot read it, or would light it as Wrath does
    doodads = _are_vanilla(_doodad_files(wmo))
    if len(set(doodads)) == 1:
        return doodads[0]
    if others := _sample_of_data(wmo.search.data):
        return sum(others) > len(others) / 2
    if doodads or wmo.client is gx.Client.LEGION:
        return False
    if WmoRootFlag.UNIFIED not in wmo.root.flags:
        return colored_outside  # Wrath would multiply by these colours, and its own buildings have none
    drawn = (
        group.light[group.batch_indices(), :3] for group in wmo.groups.values() if group.light is not None
    )
    return any(colors.size and colors.mean() > _BRIGHTEST_UNIFIED_MEAN for colors in drawn)


def _doodad_files(wmo: Wmo) -> Iterable[File | None]:
    names = map(wmo.root.doodad_model, np.unique(wmo.root.model_names).tolist())
    return (wmo.search.find(name) for name in names if name and isinstance(name, str))


def _sample_of_data(data: gx.Files) -> list[bool]:
    """`_are_vanilla` for the data's models. A whole client is slow to list, so one folder is tried first."""
    if data not in _samples:
        for folder in ("World/NoDXT", ""):
            if names := [name for name in data.names(folder) if name.lower().endswith(".m2")]:
                break
        _samples[data] = _are_vanilla(map(data.find, names[:: len(names) // _SAMPLED_MODELS or 1]))
    return _samples[data]


def _are_vanilla(models: Iterable[File | None]) -> list[bool]:
    """For each of the first few models that are found, whether it has one of 1.12's versions."""
    answers = []
    for file in islice(filter(None, models), _SAMPLED_MODELS):
        with suppress(gx.GxError):  # a damaged model is reported if it is ever drawn
            head = file.read(8)
            answers.append(head[:4] == b"MD20" and int.from_bytes(head[4:], "little") < BURNING_CRUSADE)
    return answers
