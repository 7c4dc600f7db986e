"""One draw of each kind, from which the lists of many frames are taken."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from renderer.scene.draw_list import DrawList
from renderer.scene.material import Material


class Templates:
    """A device prepares each template once, however many lists are taken from them."""

    def __init__(self) -> None:
        self._draws = DrawList()
        self._numbers: dict[Hashable, int] = {}

    def number(self, key: Hashable, make: Callable[..., tuple[Any, ...]], *arguments: object) -> int:
        """The template with this key. For a new one, `make(*arguments)` gives `DrawList.add`'s arguments."""
        if (number := self._numbers.get(key)) is None:
            number = self._numbers[key] = self._draws.add(*make(*arguments))
        return number

    def take(
        self, numbers: ArrayLike, transforms: ArrayLike | None = None, data: ArrayLike | None = None
    ) -> DrawList:
        return self._draws.take(numbers, transforms, data)

    def __len__(self) -> int:
        return len(self._draws)


class Restyled:
    """As `DrawList.with_materials`, for the lists of many frames: each material is changed only once."""

    def __init__(self, change: Callable[[Material], Material]) -> None:
        self._change = change
        self._by_catalog: dict[object, Templates] = {}

    def __call__(self, draws: DrawList) -> DrawList:
        if draws._catalog not in self._by_catalog:
            self._by_catalog = {draws._catalog: Templates()}
        templates = self._by_catalog[draws._catalog]
        codes, firsts, of_draw = np.unique(draws._code_array, return_index=True, return_inverse=True)
        pairs = zip(codes.tolist(), firsts.tolist(), strict=True)
        numbers = np.array([templates.number(code, self._changed, draws, n) for code, n in pairs], np.intp)
        return templates.take(numbers[of_draw], draws.transforms, draws.data)

    def _changed(self, draws: DrawList, number: int) -> tuple[Any, ...]:
        draw = draws[number]
        return draw._replace(material=self._change(draw.material), data=None)
