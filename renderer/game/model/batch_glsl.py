"""The whole shaders of one of a model's batches, for `gxr explain batch`. No texture is read."""

import renderer as gx
from renderer.errors import naming
from renderer.files.lookup import DataLike
from renderer.files.search import Search, SourceLike
from renderer.game.model.batch_material import batch_materials
from renderer.game.model.loading import client_of, missing_skin, open_m2, open_view
from renderer.game.model.shaders import Posing


def batch_glsl(
    source: SourceLike, number: int, *, data: DataLike, client: str | None, es: bool
) -> "gx.ProgramSource":
    """The shaders that draw the batch with this number at full alpha."""
    search = Search.of(source, data)
    m2 = open_m2(search)
    view = open_view(m2, search)
    with naming(search.file):
        if view is None:
            raise missing_skin(m2, search)
        if number >= len(view.batches):
            raise gx.GxError(f"there is no batch {number}; it has {len(view.batches)}, numbered from 0")
        batch = batch_materials(m2, view)[number]
        if not batch.shading.drawn:
            raise gx.GxError(f"batch {number} has no shaders: the client merges it into the batch beneath it")
    batch.set_textures(dict.fromkeys(batch.slots, gx.Texture.from_array([[(255, 255, 255)]])))
    newest = client_of(m2) if batch.blend in client_of(m2).blends else gx.Client.LEGION
    format = gx.EGxVertexBufferFormat.PBNT2
    return gx.material_glsl(
        batch.material(False, False, Posing.OF_DRAW, {"has_values": True}),
        format,
        client=client or newest,
        skinned=len(m2.bones) > 0,
        es=es,
    )
