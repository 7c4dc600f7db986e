"""A device's settings as attributes that check what they are given."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar

from renderer import validate
from renderer.errors import GxError
from renderer.gl.programs.uniforms import Rectangle
from renderer.limits import MAX_TEXTURE_SIDE
from renderer.scene.buffer import Buffer
from renderer.scene.constants import Constants
from renderer.scene.fog import Fog
from renderer.scene.light import Light

if TYPE_CHECKING:
    from renderer.gl.device import Device

T = TypeVar("T")


class Settings(TypedDict, total=False):
    """The keywords of `Device.preserved`."""

    client: int | str
    view: validate.MatrixLike
    projection: validate.MatrixLike
    lights: Sequence[Light] | None
    fog: Fog | None
    clip_plane: validate.Floats | None
    viewport: Sequence[int] | None
    scissor: Sequence[int] | None
    wireframe: bool
    time: float
    constants: Mapping[str, Any]


class Setting(Generic[T]):
    """A field of the device's FrameSettings. Draws made before it is set keep the old value."""

    def __init__(self, check: Callable[[str, Any], T]) -> None:
        self.check = check

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, device: "Device", owner: type) -> T:
        value: T = self if device is None else getattr(device._frame, self._name)
        return value

    def __set__(self, device: "Device", value: Any) -> None:
        device._change({self._name: value})


def or_none(check: Callable[[str, Any], T]) -> Callable[[str, Any], T | None]:
    return lambda name, value: None if value is None else check(name, value)


def checked_rectangle(name: str, value: Any) -> Rectangle:
    rectangle = validate.integers(name, value, 4, -MAX_TEXTURE_SIDE, MAX_TEXTURE_SIDE)
    if min(rectangle[2:]) < 0:
        raise validate.wrong(name, "(x, y, width, height) with no negative size", value)
    return rectangle


def checked_constants(name: str, value: Any) -> Constants:
    constants = Constants.of(value)
    if any(isinstance(constant.value, Buffer) for constant in constants.stored.values()):
        raise GxError("a Buffer cannot be one of a device's or a layer's constants; update the shader's own")
    return constants
