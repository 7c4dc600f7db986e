"""The nodes and meshes of a model or a building."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

import renderer as gx
from renderer import records, validate
from renderer.errors import counted, naming, warn
from renderer.files.disk import StrPath, checked_path, replacing
from renderer.gltf.glb import INDICES, VERTICES, Document, Json, sanitized
from renderer.gltf.materials import Materials, linear
from renderer.gltf.rig import PATHS, Rig, decomposed
from renderer.gx.m2_shaders import VERTEX_SHADERS
from renderer.gx.wmo import WmoLightMode

Z_UP_TO_Y_UP = [-math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
_LAYER_GAP = 3e-4  # of the size of a batch
_MOMENTS = 16  # of the default animation, at which a batch's colour is looked at


def write_gltf(
    thing: "gx.Model | gx.Building",
    path: StrPath,
    *,
    animations: Iterable[int | str] | None = None,
    doodad_set: int | str | Iterable[int | str] = 0,
) -> None:
    """Save a model with its rig, or a building with its doodads, as one .glb file.

    A model gets all of its animations unless some are named. One warning says what glTF cannot hold.
    """
    if not checked_path(path).lower().endswith(".glb"):
        raise gx.GxError("a glTF file's name must end in .glb", path)
    if not isinstance(thing, gx.Model | gx.Building):
        raise validate.wrong("what is written as glTF", "a Model or a Building", thing)
    export = _Export()
    with naming(thing.path):
        root = export.document.node(None, name=thing.path.stem, rotation=Z_UP_TO_Y_UP)
        if isinstance(thing, gx.Model):
            roots = [root, *export.add_rigged(thing, root, _animation_numbers(thing, animations))]
        else:
            roots = [root]
            export.add_building(thing, root, thing._set_numbers(doodad_set))
        data = export.document.to_glb(roots)
    with replacing(path) as file:
        file.write(data)
    if losses := sorted(export.document.losses):
        text = "glTF cannot hold these, which are left out or get the nearest that it has"
        warn("approximate-gltf", f"{text}: {', '.join(losses)}", thing.path)


def _animation_numbers(model: "gx.Model", chosen: Iterable[int | str] | None) -> list[int]:
    if chosen is None:
        if missing := [each.missing_file for each in model.sequences if each.missing_file]:
            left_out = counted(len(missing), "animation")
            text = f"it is written without {left_out}, for lack of files such as {missing[0]}"
            warn("missing-animation", text, model.path, missing[0])
        return [each.number for each in model.sequences if not each.missing_file]
    names = [chosen] if isinstance(chosen, str | int) else chosen
    return list(dict.fromkeys(map(model._animation_number, names)))


class _Export:
    def __init__(self) -> None:
        self.document = Document()
        self._materials = Materials(self.document)
        self._still_meshes: dict[tuple[gx.Model, int | None], int | None] = {}

    def add_rigged(self, model: "gx.Model", root: int, animations: Sequence[int]) -> list[int]:
        """Gives the node of its mesh, if it has one. glTF wants a skinned mesh at the top of the scene."""
        skeleton = self.document.node(root, name="Rig", scale=[model.scale] * 3)
        used = {each.point.bone for each in model.attached}
        for batch in filter(_is_drawn, model.batches):
            vertices, _ = _used(model.mesh, batch.first, batch.triangles)
            joints, weights = _influences(vertices, batch.bone_palette, len(model.bones))
            used.update(np.unique(joints[weights > 0]).tolist())
        rig = Rig(self.document, model, skeleton, animations, used - {-1, len(model.bones)})
        rig.add_animations()
        points = {}
        for point in model.attachments:
            place = (point.position - rig.pivots[point.bone]).tolist()
            points[point.id] = self.document.node(
                rig.joints[point.bone], name=f"Attachment {point.name}", translation=place
            )
        for each in model.attached:
            self._add_still(each.model, points[each.point.id], _scaling(each.scale_on(model)), each.animation)
        if (mesh := self._model_mesh(model, None)) is None:
            return []
        return [self.document.node(None, name=model.path.name, mesh=mesh, skin=rig.add_skin())]

    def add_building(self, building: "gx.Building", root: int, sets: set[int]) -> None:
        primitives = defaultdict(list)
        for batch in building.batches:
            group = building.group_records[batch.group]
            vertices, indices = _used(building.mesh, batch.first, batch.triangles)
            light, is_baked = _room_light(batch.material, vertices["color"], group.indoor, building.client)
            record = {"material": records.plain(building.materials[batch.material_number])}
            material = self._materials.add(batch.material, building.client, record, lit=not is_baked)
            columns = {"TEXCOORD_0": vertices["tc"]} | ({} if light is None else {"COLOR_0": linear(light)})
            primitives[group].append(
                self._primitive(vertices["position"], vertices["normal"], indices, material, columns)
            )
        for group, own in primitives.items():
            name = group.name or f"Group {group.number}"
            mesh = self.document.add("meshes", {"name": name, "primitives": own})
            self.document.node(
                root, name=name, mesh=mesh, extras={"group": group.number, "indoor": group.indoor}
            )
        if any(group.liquid_type for group in building.group_records):
            self.document.losses.add("liquids")
        for doodad in building.doodads:
            if doodad.model and sets.intersection(doodad.sets):
                self._add_still(doodad.model, root, doodad.transform)

    def _add_still(
        self, model: "gx.Model", parent: int, transform: np.ndarray, animation: int | None = None
    ) -> None:
        """A doodad or an attached model, in the first pose of its animation."""
        if (key := (model, animation)) not in self._still_meshes:
            self._still_meshes[key] = self._model_mesh(model, model.pose(animation))
            if any(len(track.times) > 1 for bone in model.bone_tracks(animation) for track in bone[:3]):
                self.document.losses.add("the movement of doodads and attached models")
        parts = zip(PATHS, decomposed(sanitized(transform)[None]), strict=True)
        place = {name: each[0].tolist() for name, each in parts}
        node = self.document.node(parent, name=model.path.stem, mesh=self._still_meshes[key], **place)
        for each in model.attached:
            own = each.point.matrix(model.pose(animation)) @ _scaling(each.scale_on(model))
            self._add_still(each.model, node, own, each.animation)

    def _model_mesh(self, model: "gx.Model", pose: np.ndarray | None) -> int | None:
        """A mesh that stands in the pose, or with None a skinned one. It is None if no batch is drawn."""
        values = self._batch_values(model)
        primitives, layers = [], Counter[int]()
        for batch in filter(_is_drawn, model.batches):
            vertices, indices = _used(model.mesh, batch.first, batch.triangles)
            positions, normals = sanitized(vertices["position"]), sanitized(vertices["normal"])
            # The client lays a layer exactly on the one beneath. Other programs would show holes or flicker.
            size, beneath = np.ptp(positions, axis=0).max(), min(layers[batch.first], 4)
            positions += _unit(normals) * size * _LAYER_GAP * beneath
            layers[batch.first] += 1
            material, coordinates = self._surface(model, batch, vertices, values)
            columns = {"TEXCOORD_0": coordinates}
            joints, weights = _influences(vertices, batch.bone_palette, len(model.bones))
            if pose is None:
                columns |= {"JOINTS_0": joints, "WEIGHTS_0": weights}
            else:
                matrices = np.concatenate([sanitized(pose), [np.eye(4)]])  # the last joint is the model
                blended = np.einsum("vk,vkij->vij", weights, matrices[joints, :3])
                positions = np.einsum("vij,vj->vi", blended[..., :3], positions) + blended[..., 3]
                normals = np.einsum("vij,vj->vi", blended[..., :3], normals)
            primitives.append(self._primitive(positions, normals, indices, material, columns))
        for name, effects in ("particles", model.emitters), ("ribbons", model.ribbons):
            if effects:
                self.document.losses.add(name)
        if not primitives:
            return None
        return self.document.add("meshes", {"name": model.path.stem, "primitives": primitives})

    def _surface(
        self, model: "gx.Model", batch: records.Batch, vertices: np.ndarray, values: records.BatchValues
    ) -> tuple[int, np.ndarray]:
        """A batch's material and texture coordinates. It shows its first texture that is not a reflection."""
        assert batch.material
        coords = VERTEX_SHADERS[str(batch.vertex_shader)].coords[: len(batch.material.stages)]
        if "Env" in coords:
            self.document.losses.add("reflections")
        stage = next((n for n, name in enumerate(coords) if name != "Env"), 0)
        # Laid on with the mesh's own coordinates, a reflection would only spoil the layer beneath it.
        opacity = 0 if coords[stage] == "Env" and batch.layer else model.opacity
        material = self._materials.add(
            batch.material,
            model.client,
            {"batch": records.plain(batch)},
            color=values.colors[batch.number] * (1, 1, 1, opacity),
            stage=stage,
            uses_alpha=not str(batch.pixel_shader).startswith("Combiners_Opaque"),
        )
        is_second = coords[stage] == "T2"
        matrix = sanitized(values.texture_matrices[batch.number, int(is_second)])
        return material, sanitized(vertices["tc1" if is_second else "tc"]) @ matrix[:, :2].T + matrix[:, 2]

    def _batch_values(self, model: "gx.Model") -> records.BatchValues:
        """Those at the start of its default animation; or if nothing shows then, when most does."""
        times = np.arange(_MOMENTS) * model.duration() / _MOMENTS
        first, *later = (model.batch_values(None, time) for time in np.unique(times))
        if any(not np.array_equal(*pair) for other in later for pair in zip(first, other, strict=True)):
            self.document.losses.add("changing colours and moving textures")
        if first.colors[:, 3].any():
            return first
        return max([first, *later], key=lambda each: each.colors[:, 3].sum())

    def _primitive(
        self,
        positions: np.ndarray,
        normals: np.ndarray,
        indices: np.ndarray,
        material: int,
        others: dict[str, np.ndarray],
    ) -> Json:
        columns = {"POSITION": positions, "NORMAL": _unit(normals)}
        add = self.document.accessor
        attributes = {
            name: add(each, VERTICES, bounded=name == "POSITION") for name, each in (columns | others).items()
        }
        return {"attributes": attributes, "indices": add(indices, INDICES), "material": material}


def _scaling(scale: float) -> np.ndarray:
    return np.diag([scale, scale, scale, 1.0])


def _unit(normals: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(normals := sanitized(normals), axis=1, keepdims=True)
    return np.where(lengths > 1e-9, normals / lengths.clip(1e-9), (0, 0, 1))


def _is_drawn(batch: records.Batch) -> bool:
    return bool(batch.material and batch.triangles)


def _used(mesh: gx.Mesh, first: int, triangles: int) -> tuple[np.ndarray, np.ndarray]:
    """The vertices of a range of triangles, and its indices into those."""
    assert mesh.indices is not None
    numbers, indices = np.unique(mesh.indices[first : first + 3 * triangles], return_inverse=True)
    return mesh.vertices[numbers.astype(np.intp)], indices.astype("<u2" if len(numbers) < 0xFFFF else "<u4")


def _influences(
    vertices: np.ndarray, palette: Sequence[int] | None, bones: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each vertex's joints, none twice, and weights that add up to 1. The joint `bones` is the model."""
    joints, weights = vertices["blend_indices"].astype("<u2"), vertices["blend_weight"] * float(bones > 0)
    if palette:
        joints = np.array(palette, "<u2").take(joints, mode="clip")
    for later in 3, 2, 1:
        for earlier in range(later):
            moved = weights[:, later] * (joints[:, later] == joints[:, earlier])
            weights[:, earlier] += moved
            weights[:, later] -= moved
    loose = ~weights.any(axis=1)
    joints[loose, 0], weights[loose, 0] = bones, 1
    return joints * (weights > 0), weights / weights.sum(axis=1, keepdims=True)


def _room_light(
    material: gx.Material, bgra: np.ndarray, indoor: bool, client: gx.Client
) -> tuple[np.ndarray | None, bool]:
    """A building's baked light at each vertex, if it shows, and whether it is all the light there is."""
    constants, light = material.constants, bgra[:, 2::-1] * (2 / 255)
    mode, is_modern = constants["light_mode"], client is gx.Client.LEGION
    is_added = is_modern or constants["is_unified"]
    if is_modern and mode == WmoLightMode.UNLIT:
        return None, True
    is_room = mode in (WmoLightMode.UNLIT, WmoLightMode.ROOM) or constants["is_transition"]
    if not (indoor if is_modern else is_room):
        return (None if is_added or (light > 0.99).all() else light), False
    if is_added and mode != WmoLightMode.UNLIT:
        light += constants["room_ambient"][0, :3]
    if is_modern or constants["is_transition"]:  # towards a doorway, daylight takes over
        light += (1 - light) * bgra[:, 3:] / 255
    return light, True
