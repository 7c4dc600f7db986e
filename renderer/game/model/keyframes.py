"""The keys of one sequence, from wherever they are kept: the model, its skeletons or their .anim files."""

from functools import partial

from renderer.arrays import Array
from renderer.errors import naming, warn
from renderer.files.search import Search
from renderer.formats.m2.model import M2
from renderer.formats.m2.rig import Sequence, Timeline
from renderer.formats.m2.tracks import Keys, KeyType, read_anim, read_keys
from renderer.game.model.search import anim_name, find_anim

AT_REST = Sequence(id=0, variation=0, start=0, duration=0, source=0, external=False)


class Keyframes:
    """`bones` are the model's, but with the parent skeleton's pivots if the sequence is borrowed from it."""

    def __init__(self, m2: M2, number: int, search: Search) -> None:
        self._m2, self._search = m2, search
        self.sequence = m2.sequences[number] if m2.sequences else AT_REST
        self.bones, self._bone_timeline = m2.bones_in(self.sequence)
        # A parent's sequence numbers mean nothing in the model's own tracks, which then play their first.
        self._own = 0 if self.sequence.inherited else self.sequence.source
        self._anims: dict[str, bytes | None] = {}

    def of_model(self, tracks: Array, kind: KeyType) -> Keys:
        """The keys of tracks that are in the .m2 file itself: colours, cameras, emitters and so on."""
        return self._read(self._m2.timeline, tracks, kind, self._own)

    def of_bones(self, field: str, kind: KeyType) -> Keys:
        """The keys of every bone's translation, rotation or scale."""
        return self._read(self._bone_timeline, self.bones[field], kind, self.sequence.source)

    def of_attachments(self) -> Keys:
        """The keys that say whether what hangs on each attachment point is shown."""
        rig = self._m2.rig
        return self._read(rig.attachment_timeline, rig.attachments["shown"], KeyType.FLAG, self._own)

    def _read(self, timeline: Timeline, tracks: Array, kind: KeyType, number: int) -> Keys:
        with naming(self._search.file):
            return read_keys(timeline, tracks, kind, number, partial(self._anim, timeline))

    def _anim(self, timeline: Timeline, number: int) -> bytes | None:
        name = anim_name(timeline, self._search, number)
        if name not in self._anims:
            file = find_anim(timeline, self._search, number)
            self._anims[name] = self._search.note(file).read() if file else None
            if not file:
                text = f"{name} is not beside it, so it is drawn at rest"
                warn("missing-animation", text, self._search.file, name)
        if (data := self._anims[name]) is None:
            return None
        with naming(name):
            return read_anim(data, timeline.anim_chunk)
