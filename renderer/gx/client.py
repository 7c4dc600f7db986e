"""What differs between generations of the client."""

import re
from typing import NamedTuple, Self

from renderer.gx.blend import EGxBlend
from renderer.gx.enums import GxEnum

_BY_MAJOR_VERSION = {"1": "vanilla", "2": "tbc", "3": "wrath", "4": "cataclysm", "7": "legion"}
_NICKNAMES = {"wotlk": "wrath", "cata": "cataclysm"}


class Client(GxEnum):
    """A generation of the game's client. They are numbered from the newest."""

    LEGION = 0
    CATACLYSM = 1
    WRATH = 2
    TBC = 3  # 2.4.3
    VANILLA = 4  # 1.12

    @classmethod
    def of(cls, value: int | str) -> Self:
        """The member for a member, an index, a name, or a version such as "3.3.5a"."""
        if isinstance(value, str) and (version := re.fullmatch(r"(\d)\.\d[\d.]*[a-z]?", value)):
            value = _BY_MAJOR_VERSION.get(version[1], value)
        return super().of(_NICKNAMES.get(value.lower(), value) if isinstance(value, str) else value)

    def is_older_than(self, other: "Client") -> bool:
        """Whether this client came out before the other."""
        return self.value > other.value

    @property
    def title(self) -> str:
        """The client's name as a sentence spells it."""
        return self.name if self is Client.TBC else self.name.title()

    @property
    def shader_tables(self) -> "Client":
        """The client whose tables of M2 and WMO shaders this one draws with. Older ones take Wrath's."""
        return Client.WRATH if self.is_older_than(Client.WRATH) else self

    @property
    def row(self) -> "ClientRow":
        return CLIENTS[self]

    @property
    def blends(self) -> tuple[EGxBlend, ...]:
        """The blend modes that this client has."""
        return tuple(blend for blend in EGxBlend if self.row.blend_add or blend is not EGxBlend.BlendAdd)


class ClientRow(NamedTuple):
    separate_alpha: bool  # without it, alpha is blended with the colour factors
    alpha_key_ref: int
    blend_add: bool


CLIENTS = {
    Client.LEGION: ClientRow(separate_alpha=True, alpha_key_ref=128, blend_add=True),
    Client.CATACLYSM: ClientRow(separate_alpha=False, alpha_key_ref=128, blend_add=False),
    Client.WRATH: ClientRow(separate_alpha=False, alpha_key_ref=224, blend_add=False),
    Client.TBC: ClientRow(separate_alpha=False, alpha_key_ref=224, blend_add=False),
    Client.VANILLA: ClientRow(separate_alpha=False, alpha_key_ref=224, blend_add=False),
}
