"""The named values that a shader reads."""

import struct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from renderer import validate
from renderer.errors import GxError
from renderer.scene.buffer import Buffer

_TYPES = {(): "float", (2,): "vec2", (3,): "vec3", (4,): "vec4", (4, 4): "mat4"}
_SHAPES = {name: shape for shape, name in _TYPES.items()}


class Constant(NamedTuple):
    glsl_type: str
    value: bytes | Buffer  # float32, with a matrix column by column as GLSL takes it

    def require_type(self, name: str, declared: str) -> None:
        if self.glsl_type != declared:
            raise GxError(f"the shader's constant {name} is a {declared}, not a {self.glsl_type}")


class Constants(Mapping[str, Any]):
    """A frozen mapping of names to numbers, vectors, 4x4 matrices, (n, 4) arrays and Buffers."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.stored = {
            name: _constant(name, values[name]) for name in sorted(map(validate.glsl_name, values))
        }

    @classmethod
    def of(cls, values: object) -> "Constants":
        if isinstance(values, cls):
            return values
        if not isinstance(values, Mapping):
            raise validate.wrong("constants", "a dict of names and values", values)
        return cls(values) if values else NO_CONSTANTS

    def __getitem__(self, name: str) -> Any:
        glsl_type, value = self.stored[name]
        if isinstance(value, Buffer):
            return value
        numbers = np.frombuffer(value, np.float32).reshape(_SHAPES.get(glsl_type, (-1, 4)))
        return numbers.T if glsl_type == "mat4" else numbers[()]

    def __iter__(self) -> Iterator[str]:
        return iter(self.stored)

    def __len__(self) -> int:
        return len(self.stored)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Constants) and self.stored == other.stored

    def __hash__(self) -> int:
        return hash(tuple(self.stored.items()))

    def __repr__(self) -> str:
        return repr(dict(self))


def _constant(name: str, value: Any) -> Constant:
    if isinstance(value, Buffer):
        return Constant("samplerBuffer", value)
    if isinstance(value, int | np.bool_) and abs(int(value)) < 2**63:  # most are flags, which need no array
        return Constant("float", struct.pack("f", value))
    numbers = validate.array(f"constant {name}", value)
    shape = numbers.shape
    if shape not in _TYPES and (shape[1:] != (4,) or not shape[0]):
        raise validate.wrong(f"constant {name}", "1 to 4 numbers, a 4x4 matrix, rows of 4 or a Buffer", value)
    data = numbers.astype(np.float32).tobytes("F" if shape == (4, 4) else "C")
    return Constant(_TYPES.get(shape) or f"vec4[{shape[0]}]", data)


NO_CONSTANTS = Constants({})
