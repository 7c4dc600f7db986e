"""Keeping the table of instances in step with the groups of placements that a user edits in place."""

from itertools import compress
from operator import ne
from typing import Any

import numpy as np

from renderer.arrays import Array
from renderer.game.model.instancing.placements import STORES, PendingChanges, Placements
from renderer.game.model.instancing.table import InstanceTable


class Groups:
    """numpy does not tell of an edit, so the arrays that a user has been handed are compared with copies."""

    def __init__(self, table: InstanceTable) -> None:
        self._table, self.pending = table, PendingChanges()
        self.rows: dict[Placements, Array] = {}  # of each group that is in the table
        self.with_known_past: dict[Placements, None] = {}  # those whose earlier places can be asked for
        # For each of a group's arrays: the arrays that have been handed out, and their bytes when last seen.
        self._watched: list[dict[Placements, bytearray]] = [{} for _ in STORES]
        self._seen: list[dict[Placements, bytes]] = [{} for _ in STORES]

    def follow_resizes(self) -> None:
        """Give new rows to the groups that are new or have lost placements, and forget the empty ones."""
        resized, self.pending.resized = self.pending.resized, {}
        for group in resized:
            if (rows := self.rows.pop(group, None)) is not None:
                self._table.remove(rows)
            records: list[dict[Placements, Any]] = [self.with_known_past, *self._watched, *self._seen]
            for known in records:
                known.pop(group, None)
        if groups := [group for group in resized if len(group)]:
            transforms, visible, settings = (
                np.frombuffer(b"".join(group._stores[n] for group in groups), dtype)
                for n, dtype in enumerate(STORES)
            )
            rows = self._table.add(transforms, settings, visible, is_scenery=False)
            ends = np.cumsum([len(group) for group in groups]).tolist()
            self.rows |= {
                group: rows[end - len(group) : end] for group, end in zip(groups, ends, strict=True)
            }
            for group in groups:
                self.pending.exposed_arrays += [(group, store) for store in group._exposed]
                if group._past:
                    self.with_known_past[group] = None
                    self._table.dynamic[self.rows[group]] = True
                    self._table.changes += 1
        self.pending.exposed_arrays = [pair for pair in self.pending.exposed_arrays if pair[0] in self.rows]

    def follow_edits(self, time: float) -> None:
        if self.pending.resized:
            self.follow_resizes()
        for group in self.with_known_past:
            group._move_to(time)
        table = self._table
        columns = table.transforms, table.visible, table.settings
        while self.pending.exposed_arrays:
            group, store = self.pending.exposed_arrays.pop()
            if group in self.rows:
                self._watched[store][group] = group._stores[store]
                # Records have padding, which numpy does not copy, so they are taken for edited at first.
                self._seen[store][group] = (
                    b"" if STORES[store].names else columns[store][self.rows[group]].tobytes()
                )
        for name, dtype, watched, seen in zip(
            ("transforms", "visible", "settings"), STORES, self._watched, self._seen, strict=True
        ):
            if edited := list(compress(seen, map(ne, watched.values(), seen.values()))):
                seen.update({group: bytes(watched[group]) for group in edited})
                rows = np.concatenate([self.rows[group] for group in edited])
                values = np.frombuffer(b"".join(map(seen.__getitem__, edited)), dtype)
                if name == "visible":
                    table.show(rows, values)
                else:
                    table.edit(rows, **{name: values})
