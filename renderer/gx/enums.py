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

    ADD = 0x0104
    REPLACE = 0x1E01
    MODULATE = 0x2100
    INTERPOLATE = 0x8575
    MODULATE_ADD = 0x8744  # ATI_texture_env_combine3

    TEXTURE = 0x1702
    CONSTANT = 0x8576
    PRIMARY_COLOR = 0x8577
    PREVIOUS = 0x8578
    SECONDARY_COLOR = 0x852D  # NV_register_combiners
    TEXTURE0 = 0x84C0
    TEXTURE1 = 0x84C1
    TEXTURE2 = 0x84C2
    TEXTURE3 = 0x84C3

    LESS = 0x0201
    EQUAL = 0x0202
    LEQUAL = 0x0203
    GEQUAL = 0x0206
    ALWAYS = 0x0207

    UNSIGNED_BYTE = 0x1401
    FLOAT = 0x1406

    CW = 0x0900
    CCW = 0x0901

    TEXTURE_2D = 0x0DE1
    TEXTURE_3D = 0x806F
    TEXTURE_RECTANGLE = 0x84F5
    TEXTURE_CUBE_MAP = 0x8513
    TEXTURE_2D_ARRAY = 0x8C1A
