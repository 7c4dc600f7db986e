"""Places on top of one another. The strongest wins, but its file may be a delete marker or a patch."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress

import numpy as np

from renderer.files.archives import ArchivedFile, ArchivePlace, NameSet
from renderer.files.file import File, Place


class PatchedFile(File):
    """A file with incremental patches, which are given from the newest to the oldest."""

    def __init__(self, base: File | None, patches: Sequence[ArchivedFile]) -> None:
        self.base, self.patches = base, patches
        self.name, self.holder = patches[0].name, patches[0].holder
        self.key = tuple(file.key for file in (*patches, base) if file)

    def _read(self, most: int) -> bytes:
        from renderer.formats.mpq.patches import apply_patches

        old = self.base.read() if self.base else None
        return apply_patches(old, (patch.read() for patch in reversed(self.patches)))[:most]

    def __str__(self) -> str:
        return str(self.patches[0])


class Stack:
    """A place made of others, the strongest first. A delete marker hides nothing outside its own stack."""

    def __init__(self, places: Iterable[Place] = ()) -> None:
        self.places = list(places)

    def find(self, name: str) -> File | None:
        """The file of that name, as the client would see it."""
        patches: list[ArchivedFile] = []
        found = None
        for place in self.places:
            file = place.find(name)
            if isinstance(file, ArchivedFile) and file.is_deleted:
                break
            if isinstance(file, ArchivedFile) and file.is_patch:
                patches.append(file)
            elif isinstance(file, PatchedFile) and file.base is None:
                patches += file.patches
            elif found := file:
                break
        return PatchedFile(found, patches) if patches else found

    def names(self, folder: str) -> Iterable[str]:
        """The files that any of the places lists. One archive may list what only another has."""
        listed = [{name.lower(): name for name in place.names(folder)} for place in self.places]
        spellings = {key: name for each in reversed(listed) for key, name in each.items()}
        wanted, exists = NameSet(list(spellings.values())), np.zeros(len(spellings), bool)
        for place, own in zip(reversed(self.places), reversed(listed), strict=True):
            if isinstance(place, ArchivePlace):
                has_entry, deleted = place.entries_for(wanted)
                exists = (exists | has_entry) & ~deleted
            elif own:
                exists |= np.fromiter(map(own.__contains__, spellings), bool, len(spellings))
        return list(compress(wanted.names, exists.tolist()))

    def archives(self) -> Iterator[ArchivePlace]:
        """Every archive in it."""
        for place in self.places:
            if isinstance(place, Stack):
                yield from place.archives()
            elif isinstance(place, ArchivePlace):
                yield place

    def names_in(self, folder: str, start: str) -> Iterable[str]:
        """The base names in one folder that begin with `start`."""
        return [name for place in self.places for name in place.names_in(folder, start)]
