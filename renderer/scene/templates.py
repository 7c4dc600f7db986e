"""Caches of template draws. Each frame's list is taken from one, so a device prepares a draw only once."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from renderer.scene.draw_list import DrawList
from renderer.scene.material import Material

Style = TypeVar("Style", bound=Hashable)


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


class Restyler(Generic[Style]):
    """As `DrawList.with_materials`, for the lists of many frames. `apply` gives a material in a style.

    It is called once for each pair. What is cached lives only as long as the original lists and materials.
    """

    def __init__(self, apply: Callable[[Style, Material], Material]) -> None:
        self._apply = apply
        self._materials = WeakKeyDictionary[Material, dict[tuple[Style, str], Material]]()
        self._templates = WeakKeyDictionary[object, Templates]()  # for each catalog

    def material(self, material: Material, style: Style) -> Material:
        known = self._materials.setdefault(material, {})
        key = style, material.name  # equal materials can differ in name
        if key not in known and (changed := self._apply(style, material)) is not material:
            known[key] = changed
        return known.get(key, material)

    def draws(self, draws: DrawList, style: Style, exceptions: Mapping[int, Style]) -> DrawList:
        """The draws in a style. `exceptions` gives another style for some draws, by number."""
        templates, codes = self._templates.setdefault(draws._catalog, Templates()), draws._code_array

        def changed(number: int, style: Style) -> tuple[Any, ...]:
            draw = draws[number]
            return draw._replace(material=self.material(draw.material, style), data=None)

        def template(number: int, style: Style) -> int:
            return templates.number((int(codes[number]), style), changed, number, style)

        _, firsts, of_draw = np.unique(codes, return_index=True, return_inverse=True)
        numbers = np.array([template(number, style) for number in firsts.tolist()], np.intp)[of_draw]
        numbers[list(exceptions)] = [template(*exception) for exception in exceptions.items()]
        return templates.take(numbers, draws.transforms, draws.data)
