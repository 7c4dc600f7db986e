"""Builders of .skel files with their chunked .anim files, and of the models that name them."""

import struct
from dataclasses import dataclass

from tests.support.m2_files import Bone, Clip, Layer, M2File, Point, Quad, Track, _Heap, constant


def chunk(tag, body):
    return tag + struct.pack("<I", len(body)) + body


@dataclass
class SkelFile(M2File):
    """Only its bones, clips, loops and attachments count. Sequence n's .anim file is `number` + 1 + n."""

    number: int = 500
    parent: int = 0

    def files(self):
        self.version, self._old = 274, False
        external = [n for n, clip in enumerate(self.clips) if clip.external]
        anims, chunks = dict.fromkeys(external, b""), []
        for tag, anim_tag, head in (
            (b"SKB1", b"AFSB", lambda: self._heap.array([self._bone(bone) for bone in self.bones])),
            (b"SKA1", b"AFSA", self._attachments),
            (b"SKS1", b"AFM2", self._timeline),
        ):
            self._heap, self._anims = _Heap(32), {n: _Heap(len(anims[n])) for n in external}
            start = head()
            chunks.append(chunk(tag, start + bytes(self._heap.data[len(start) :])))
            anims = {n: anims[n] + chunk(anim_tag, bytes(self._anims[n].data)) for n in external}
        ids = [struct.pack("<2HI", self.clips[n].id, 0, self.number + 1 + n) for n in external]
        chunks += chunk(b"SKPD", struct.pack("<8xI4x", self.parent)), chunk(b"AFID", b"".join(ids) + bytes(8))
        skeleton = chunk(b"SKL1", bytes(16)) + b"".join(chunks)
        return {f"{self.number}.skel": skeleton} | {f"{self.number + 1 + n}.anim": anims[n] for n in external}

    def _timeline(self):
        sequences = [self._sequence(n, clip) for n, clip in enumerate(self.clips)]
        return self._heap.of("I", self.loops) + self._heap.array(sequences)


def family(child=None, unborrowed=()):
    """A model's files, with skeleton 500 and its parent 600. In animation n, bone 0 is n + 1 high.

    The child has Stand (0) and, in an .anim file, Run (1). The parent has Stand, Walk (3) and, outside,
    EmoteDance (4). The parent's bone 0 is twice as large, about a pivot at x = 1.
    """

    def heights(*numbers):
        return Track({n: [(0, (0, 0, height + 1))] for n, height in enumerate(numbers)})

    child = child or SkelFile(
        bones=[
            Bone(translation=heights(0, 1)),
            Bone(translation=Track([(0, (0, 0, 0)), (800, (8, 0, 0))], loop=0)),
        ],
        clips=[Clip(0), Clip(5, 500, external=True)],
        loops=[800],
        attachments=[Point(11, 0, (0, 1, 0), Track({0: [(0, 1)], 1: [(0, 0)]}))],
        parent=600,
    )
    parent = SkelFile(
        bones=[Bone(pivot=(1, 0, 0), translation=heights(2, 3, 4), scale=constant((2, 2, 2))), Bone()],
        clips=[Clip(0), Clip(4, 700), Clip(69, 900, external=True)],
        attachments=[Point(1, 0, (0, 0, 5))],
        number=600,
    )
    files = M2File(274, [Quad([Layer([])])], bones=[], clips=[], chunked=True).files()
    files["model.m2"] += chunk(b"SKID", struct.pack("<I", 500))
    files["model.m2"] += chunk(b"PABC", struct.pack(f"<{len(unborrowed)}H", *unborrowed).ljust(16, b"\0"))
    return files | child.files() | parent.files()
