"""The table of instances: a row for each placed model, doodad and group of a building."""

import zlib

import numpy as np

from renderer.arrays import Array, finite
from renderer.game.model.batch_material import FULL
from renderer.game.model.instancing import fade
from renderer.game.model.instancing.columns import Columns
from renderer.game.model.instancing.draw_data import (
    COLOR_ROW,
    INTERIOR,
    LIGHT_ROW,
    MIRRORED,
    OWN_LIGHT,
    PLACE_ROW,
    split,
)
from renderer.game.model.instancing.library import Library
from renderer.game.model.skeleton import mirrors

MAX_STATIC_EDITS = 4  # an instance that has been edited so often is culled and sorted anew in each frame

_FIRST_SCENERY_ID = 1 << 38
_MIXERS = np.array(
    [0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB, 0xD6E8FEB86659FD93], np.uint64
)

# A prototype's number in the library, whether it stops at its end, and how far it is ahead of the time.
PLAYING = np.dtype([("prototype", "i4"), ("once", "?"), ("offset", "f8")], align=True)
SETTINGS = np.dtype(
    [
        ("id", "i8"),  # which it keeps while others come and go
        ("interior", "?"),
        ("fades", "?"),  # with distance
        ("tint", "f4", 4),
        ("light", "f4", (3, 3)),
        ("playing", PLAYING),
        ("before", PLAYING),  # what it played until `change`
        ("change", "f8"),  # the time at which it starts to blend from one into the other
        ("blend", "f8"),  # the seconds that this takes
        ("shift", "f8"),  # added to the offset for global sequences, which run on when the animation changes
    ],
    align=True,
)
_INSTANCE = np.dtype(
    [
        ("used", bool),
        ("is_scenery", bool),  # whether a tile or a building has put it there
        ("visible", bool),
        ("occluded", bool),  # whether a building's walls hide it from the camera
        ("transforms", float, (4, 4)),
        ("settings", SETTINGS),
        ("edits", np.int64),
        # All the rest follows from those.
        ("ids", np.int64),
        ("prototypes", np.intp),
        ("once", bool),
        ("offsets", float),
        ("shifts", float),
        ("matrices", np.float32, (4, 4)),  # with the prototype's own scale
        ("data", np.float32, (LIGHT_ROW, 4)),
        ("lights", np.float32, (3, 4)),
        ("variants", np.uint8),
        ("faded", bool),  # whether its tint's alpha is below 1
        ("may_be_static", bool),  # whether it is opaque and has never blended between animations
        ("fades", float, 5),  # from `fades_of`; one that does not fade is gone at an infinite distance
        ("dynamic", bool),  # whether it changes too often for anything about it to be kept
        ("spheres", float, 4),
        ("sphere_versions", np.int64),  # the version of its prototype that its sphere is for; 0 after an edit
    ]
)


def new_settings(count: int) -> Array:
    """Settings for white instances that play from time 0."""
    settings = np.zeros(count, SETTINGS)
    settings["tint"], settings["change"] = 1, -np.inf
    return settings


def scenery_ids(name: str, places: Array) -> Array:
    """Ids for (n, k) places of one file, which are the same whenever it is loaded, and above any user's."""
    whole = finite(places).clip(-1e10, 1e10).round().astype(np.int64)
    mixed = (whole.astype(np.uint64) @ _MIXERS[: places.shape[1]] >> np.uint64(26)).astype(np.int64)
    ids: Array = (mixed + zlib.crc32(name.encode())) % _FIRST_SCENERY_ID + _FIRST_SCENERY_ID
    return ids


class InstanceTable(Columns):
    """`changes` counts the edits that make a kept selection of the rows out of date."""

    def __init__(self, library: Library) -> None:
        super().__init__(_INSTANCE)
        self._library, self.changes = library, 0
        self.interior_changes = 1  # counts the changes of which instances take the fog of rooms
        self._stale: list[Array] = []  # rows whose derived columns are out of date
        self.dynamic_rows = np.zeros(0, np.intp)
        self.any_fade = self.any_shifted = self.any_scenery = False
        self.blends_end = -np.inf  # the time from which no instance is between two animations
        self._counted = -1

    def add(self, transforms: Array, settings: Array, visible: Array | bool, *, is_scenery: bool) -> Array:
        """Give new instances their rows."""
        self.reserve(int(np.count_nonzero(self.used)) + len(settings))
        rows: Array = (~self.used).nonzero()[0][: len(settings)]
        self.write(rows, used=True, is_scenery=is_scenery, occluded=False, edits=0, dynamic=False)
        self.write(rows, transforms=transforms, settings=settings, visible=visible)
        self._stale.append(rows)
        return rows

    def remove(self, rows: Array) -> None:
        self.write(rows, used=False, visible=False, dynamic=False, prototypes=0)
        self.changes += 1

    def edit(self, rows: Array, **values: Array) -> None:
        """Write `transforms` or `settings`."""
        self.write(rows, **values)
        self.edits[rows] += 1
        self._stale.append(rows)

    def show(self, rows: Array, visible: Array) -> None:
        self.changes += bool(((self.visible[rows] != visible) & ~self.dynamic[rows]).any())
        self.visible[rows] = visible

    @np.errstate(all="ignore")
    def refresh(self) -> None:
        """Bring the derived columns up to date."""
        if self._stale:
            rows = np.concatenate(self._stale) if len(self._stale) > 1 else self._stale[0]
            rows = rows[self.used.take(rows)]
            self.changes += not self.dynamic.take(rows).all()
            self._derive(rows)
            self._stale.clear()
        if self._counted != self.changes:
            self._counted, self.dynamic_rows = self.changes, self.dynamic.nonzero()[0]
            self.any_scenery = bool((self.is_scenery & self.used).any())

    @np.errstate(all="ignore")
    def spheres_of(self, rows: Array) -> Array:
        """(rows, 4): the centre and the radius of a sphere round each."""
        library, numbers = self._library, self.prototypes.take(rows)
        versions = library.rows.versions.take(numbers)
        if len(stale := (self.sphere_versions.take(rows) != versions).nonzero()[0]):
            some, numbers = rows.take(stale), numbers.take(stale)
            library.measure(numbers)
            spheres = library.rows.spheres.take(numbers, axis=0)
            if self.blends_end > -np.inf:  # it may show its earlier animation, or anything in between
                library.measure(earlier := self.settings["before"]["prototype"][some])
                before = library.rows.spheres.take(earlier, axis=0)
                apart = np.linalg.norm(before[:, :3] - spheres[:, :3], axis=1)
                spheres[:, 3] = np.maximum(spheres[:, 3], before[:, 3] + apart)
            have_effects = library.rows.have_effects.take(numbers)
            self.spheres[some] = moved_spheres(spheres, self.matrices.take(some, axis=0), have_effects)
            self.sphere_versions[some] = versions.take(stale)
        return self.spheres.take(rows, axis=0)

    def _derive(self, picked: Array) -> None:
        rows: Array | slice = picked
        if len(picked) and picked[-1] - picked[0] == len(picked) - 1 and (picked[1:] > picked[:-1]).all():
            rows = slice(picked[0], picked[-1] + 1)  # which is several times faster
        settings, library = self.settings[rows], self._library.rows
        playing, light = settings["playing"], settings["light"]
        numbers = playing["prototype"].astype(np.intp)
        data = np.zeros((len(picked), LIGHT_ROW, 4), np.float32)
        matrices, data[:, PLACE_ROW, :3] = split(self.transforms[rows])
        if ((scales := library.scales.take(numbers)) != 1).any():
            matrices[:, :3, :3] *= scales[:, None, None].astype(np.float32)
        data[:, COLOR_ROW] = settings["tint"]
        data[:, COLOR_ROW, 3] *= library.opacities.take(numbers)
        faded, (x, y, z) = ~(data[:, COLOR_ROW, 3] >= FULL), light[:, 2].T
        lit, edits = (x != 0) | (y != 0) | (z != 0), self.edits[rows]
        self.lights[rows, :, :3] = light
        self.write(
            rows,
            ids=settings["id"],
            prototypes=numbers,
            once=playing["once"],
            offsets=playing["offset"],
            shifts=settings["shift"],
            matrices=matrices,
            data=data,
            variants=lit * OWN_LIGHT + settings["interior"] * INTERIOR + mirrors(matrices) * MIRRORED,
            faded=faded,
            may_be_static=~faded & (settings["change"] == -np.inf),
            fades=(0, 0, 0, np.inf, 1),
            sphere_versions=0,
            # One that has moved can have a trail, which may be in the picture while the instance is not.
            dynamic=self.dynamic[rows]
            | (edits >= MAX_STATIC_EDITS)
            | (edits > 0) & (library.have_attached.take(numbers) | library.have_effects.take(numbers)),
        )
        if len(some := settings["fades"].nonzero()[0]):
            self.fades[picked[some]] = fade.fades_of(
                library.boxes.take(numbers[some], axis=0), matrices[some]
            )
            self.any_fade = True
        self.any_shifted = self.any_shifted or bool(settings["shift"].any())
        self.blends_end = max(self.blends_end, (settings["change"] + settings["blend"]).max(initial=-np.inf))


def moved_spheres(spheres: Array, matrices: Array, unshrunk: Array) -> Array:
    """(n, 4) spheres that hold the given ones after each one's transform.

    Those that are `unshrunk` hold particles, whose sizes and falls do not shrink with their model.
    """
    columns, spheres = np.ascontiguousarray(matrices[:, :3].T), np.ascontiguousarray(spheres.T, np.float32)
    axes, moved = columns[:3], np.empty((4, len(matrices)))
    # No row of the axes' dot products sums to less than the square of the greatest stretch.
    stretches = np.sqrt(abs(np.einsum("ain,bin->abn", axes, axes)).sum(axis=0).max(axis=0))
    moved[:3] = np.einsum("ain,an->in", axes, spheres[:3]) + columns[3]
    moved[3] = spheres[3] * np.maximum(stretches, unshrunk)
    return moved.T
