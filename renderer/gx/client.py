"""What differs between generations of the client."""

from typing import NamedTuple

from renderer.gx.blend import EGxBlend
from renderer.gx.enums import GxEnum


class Client(GxEnum):
    """A generation of the game's client."""

    LEGION = 0
    CATACLYSM = 1
    WRATH = 2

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
}
