"""The base of the client's enums, and the OpenGL constants that its tables name."""

from enum import IntEnum
from numbers import Integral
from typing import Self

from renderer.errors import GxError


class GxEnum(IntEnum):
    """An enum that is also looked up by name, with or without the client's prefix, in any letter case."""

    @classmethod
    def prefix(cls) -> str:
        """What the client puts before each member's name."""
        return cls.__name__.removeprefix("E") + "_"

    @property
    def client_name(self) -> str:
        """The name as the specification spells it: `GxBlend_Mod2x`."""
        return self.prefix() + self.name

    @classmethod
    def of(cls, value: int | str) -> Self:
        """The member for a member, an index or a name."""
        if type(value) is cls:
            return value
        # A member of another enum is a mistake, though it is an int: EGxBlend.Mod is 4, EGxTexBlend.Mod 1.
        if isinstance(value, str | Integral) and not isinstance(value, GxEnum | bool):
            wanted = str(value).strip().lower()
            for member in cls:
                spelled = member.client_name.lower()
                short = spelled.removeprefix(cls.prefix().lower())
                if wanted in (str(member.value), member.name.lower(), spelled, short):
                    return member
        choices = ", ".join(member.name for member in cls)
        raise GxError(f"{value!r} is no {cls.__name__}; choose from {choices}")

    @classmethod
    def _missing_(cls, value: object) -> Self:
        return cls.of(value)  # type: ignore[arg-type]


class GL(IntEnum):
    """OpenGL's own values, so that a table row can be handed to any binding as it is."""

    ZERO = 0
    ONE = 1
    SRC_COLOR = 0x0300
    SRC_ALPHA = 0x0302
    ONE_MINUS_SRC_ALPHA = 0x0303
    DST_ALPHA = 0x0304
    DST_COLOR = 0x0306
    ONE_MINUS_DST_COLOR = 0x0307
    CONSTANT_ALPHA = 0x8003
    ONE_MINUS_CONSTANT_ALPHA = 0x8004

    TEXTURE_2D = 0x0DE1
    TEXTURE_3D = 0x806F
    TEXTURE_RECTANGLE = 0x84F5
    TEXTURE_CUBE_MAP = 0x8513
