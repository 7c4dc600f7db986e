"""What `gx.describe` and `gxr info` say of a texture."""

from functools import partial
from typing import Any

from renderer.files.pictures import describe_picture
from renderer.files.search import Search
from renderer.scene.texture import Texture


def describe(texture: Texture | Search) -> dict[str, Any]:
    """How its file stores it. A texture that was made or updated by the program has no file."""
    if isinstance(texture, Search):
        return texture.file.parse(partial(describe_picture, texture.file))
    if texture._file_facts and not texture._revision:
        return dict(texture._file_facts)
    sizes = {"width": texture.width, "height": texture.height, "levels": texture.levels}
    return {"file": None, "pixel_format": texture.format.name, **sizes}
