"""All the placements of a world in one set of arrays, which follow the edits to each group's own."""

from itertools import compress
from operator import ne

import numpy as np

from renderer.formats.m2.arrays import Array
from renderer.game.model.batch_material import FULL
from renderer.game.model.instancing.draw_data import (
    COLOR_ROW,
    INTERIOR,
    LIGHT_ROW,
    MIRRORED,
    OWN_LIGHT,
    PLACE_ROW,
    split,
)
from renderer.game.model.instancing.library import ModelTable
from renderer.game.model.instancing.placements import STORES, Placements
from renderer.game.model.instancing.regrouping import spans
from renderer.game.model.skeleton import mirrors

_RESTLESS = 4  # a placement that has been edited so often is no longer taken for steady


class _Mirror:
    """One store of every group, joined. Groups are edited in place, so edits are found by comparing bytes."""

    def __init__(self, groups: list[Placements], store: int, counts: Array) -> None:
        self._stores, self._dtype = [group.stores[store] for group in groups], STORES[store]
        self._starts, self._counts = counts.cumsum() - counts, counts
        self.values: Array = np.frombuffer(bytearray().join(self._stores), self._dtype)
        self._watched = {n: self._stores[n] for n, group in enumerate(groups) if store in group.lent}
        self._seen = {n: bytes(each) for n, each in self._watched.items()}

    def watch(self, number: int) -> None:
        start = self._starts[number]
        self._seen[number] = self.values[start : start + self._counts[number]].tobytes()
        self._watched[number] = self._stores[number]

    def edited_rows(self) -> Array | slice | None:
        """Take over the edits, and say which rows belong to the groups that had any."""
        if not (edited := sorted(compress(self._seen, map(ne, self._watched.values(), self._seen.values())))):
            return None
        for number in edited:
            self._seen[number] = bytes(self._stores[number])
        first, last = edited[0], edited[-1]
        rows: Array | slice = slice(self._starts[first], self._starts[last] + self._counts[last])
        if last - first >= len(edited):
            rows = spans(self._starts[edited], self._counts[edited])
        self.values[rows] = np.frombuffer(b"".join(map(self._seen.__getitem__, edited)), self._dtype)
        return rows


class PlacementTable:
    """Besides the groups' own values, it keeps all that follows from them and not from the time or camera."""

    def __init__(self, groups: list[Placements]) -> None:
        self.groups, counts = groups, np.array(list(map(len, groups)), np.intp)
        self._mirrors = [_Mirror(groups, store, counts) for store in range(len(STORES))]
        self._numbers, self._ends = {group: n for n, group in enumerate(groups)}, counts.cumsum()
        self.travelling = [
            (group, slice(end - len(group), end))
            for group, end in zip(groups, self._ends.tolist(), strict=True)
            if group.path
        ]
        self.transforms, self.visible, self.settings = (mirror.values for mirror in self._mirrors)
        size, self.ids = len(self.visible), self.settings["id"].copy()
        self.models, self.offsets, self.shifts = np.empty(size, np.intp), np.empty(size), np.empty(size)
        self.once, self.faded, self.steady, self._may_be_steady = np.zeros((4, size), bool)
        self.lively = np.arange(size)  # the rows that are not steady
        self._edits = np.zeros(size, int)
        self.variants, self._set_variants = np.zeros((2, size), np.uint8)
        self.matrices = np.empty((size, 4, 4), np.float32)  # with the model's own scale
        self.data = np.zeros((size, LIGHT_ROW, 4), np.float32)
        self.lights = np.zeros((size, 3, 4), np.float32)
        self.shifted: bool | np.bool_ = False  # whether any of `shifts` is not 0
        self.settled = -np.inf  # the time from which no placement is between two animations
        self._spheres = np.ones((5, size))  # x, y, z, 1 and the radius
        self._table: ModelTable | None = None
        self._unbounded: list[Array | slice] = []

    def __len__(self) -> int:
        return len(self.visible)

    def group_of(self, row: int) -> tuple[Placements, int]:
        """The group that a row belongs to, and its index there."""
        group = self.groups[number := int(self._ends.searchsorted(row, "right"))]
        return group, int(row - self._ends[number] + len(group))

    @np.errstate(all="ignore")
    def refresh(self, time: float, table: ModelTable, lent: list[tuple[Placements, int]]) -> bool:
        """Follow the edits, and say whether they touch the steady placements. It empties `lent`."""
        for group, _ in self.travelling:
            if group.path:
                group.transforms = group.path(time)
        while lent:
            group, store = lent.pop()
            if group in self._numbers:
                self._mirrors[store].watch(self._numbers[group])
        moved, toggled, changed = (mirror.edited_rows() for mirror in self._mirrors)
        edited = [rows for rows in (changed, moved) if rows is not None]
        for rows in edited:
            self._edits[rows] += 1
        if is_new := table is not self._table:
            self._table, changed, edited = table, slice(None), [slice(None)]
        if changed is not None:
            self._take_settings(changed, table)
        touched = is_new or (toggled is not None and self.steady[toggled].any())
        for rows in edited:
            self._take_transforms(rows, table)
            self._unbounded = [*self._unbounded, rows] if len(self._unbounded) < 2 else [slice(None)]
            steady = self._may_be_steady[rows] & (self._edits[rows] < _RESTLESS)
            touched = touched or (steady | self.steady[rows]).any()
            self.steady[rows] = steady
        if touched:
            self.lively = (~self.steady).nonzero()[0]
        return bool(touched)

    @np.errstate(all="ignore")
    def spheres(self, rows: Array, table: ModelTable) -> Array:
        """(5, rows): x, y, z, 1 and the radius of a sphere round each of these placements."""
        while self._unbounded:
            self._bound(self._unbounded.pop(), table)
        return self._spheres if len(rows) == len(self) else self._spheres.take(rows, axis=1)

    def _take_settings(self, rows: Array | slice, table: ModelTable) -> None:
        settings = self.settings[rows]
        playing = settings["playing"]
        self.models[rows], self.once[rows] = playing["model"], playing["once"]
        self.offsets[rows], self.shifts[rows], models = (
            playing["offset"],
            settings["shift"],
            self.models[rows],
        )
        self.data[rows, COLOR_ROW] = settings["tint"]
        self.data[rows, COLOR_ROW, 3] *= table.opacities[models]
        self.faded[rows] = ~(self.data[rows, COLOR_ROW, 3] >= FULL)
        self._may_be_steady[rows] = table.steady[models] & ~self.faded[rows] & (settings["change"] == -np.inf)
        self.lights[rows, :, :3] = settings["light"]
        x, y, z = settings["light"][:, 2].T
        lit = (x != 0) | (y != 0) | (z != 0)
        self._set_variants[rows] = lit * OWN_LIGHT + settings["interior"] * INTERIOR
        self.shifted = self.shifts.any()
        self.settled = (self.settings["change"] + self.settings["blend"]).max(initial=-np.inf)

    def _take_transforms(self, rows: Array | slice, table: ModelTable) -> None:
        matrices, self.data[rows, PLACE_ROW, :3] = split(self.transforms[rows])
        if ((scales := table.scales[self.models[rows]]) != 1).any():
            matrices[:, :3, :3] *= scales[:, None, None].astype(np.float32)
        self.matrices[rows] = matrices
        self.variants[rows] = self._set_variants[rows] | mirrors(matrices) * np.uint8(MIRRORED)

    def _bound(self, rows: Array | slice, table: ModelTable) -> None:
        spheres = table.spheres.take(self.models[rows], axis=0)
        if self.settled > -np.inf:  # it may show the animation that it played before, or anything in between
            before = table.spheres.take(self.settings["before"]["model"][rows], axis=0)
            apart = np.linalg.norm(before[:, :3] - spheres[:, :3], axis=1)
            spheres[:, 3] = np.maximum(spheres[:, 3], before[:, 3] + apart)
        self._spheres[:3, rows], self._spheres[4, rows] = moved_spheres(
            spheres, self.matrices[rows], table.have_effects.take(self.models[rows])
        )


def moved_spheres(spheres: Array, matrices: Array, unshrunk: Array) -> tuple[Array, Array]:
    """(3, n) centres and (n,) radii of spheres that hold the given (n, 4) ones after each one's transform.

    Those that are `unshrunk` hold particles, whose sizes and falls do not shrink with their model.
    """
    columns, spheres = np.ascontiguousarray(matrices[:, :3].T), np.ascontiguousarray(spheres.T, np.float32)
    axes = columns[:3]
    # No row of the axes' dot products sums to less than the square of the greatest stretch.
    stretches = np.sqrt(abs(np.einsum("ain,bin->abn", axes, axes)).sum(axis=0).max(axis=0))
    return np.einsum("ain,an->in", axes, spheres[:3]) + columns[3], spheres[3] * np.maximum(
        stretches, unshrunk
    )
