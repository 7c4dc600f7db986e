"""Reads and plays .glb files, by the glTF specification. It shares no code with the writer."""

import io
import json
import struct

import numpy as np
from PIL import Image

TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
Y_UP_TO_Z_UP = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])


class Glb(dict):
    def __init__(self, path):
        data = path.read_bytes()
        assert struct.unpack_from("<4s2I", data) == (b"glTF", 2, len(data))
        (length,) = struct.unpack_from("<I", data, 12)
        super().__init__(json.loads(data[20 : 20 + length]))
        self.binary = data[28 + length :]
        self.parents = {
            child: n for n, node in enumerate(self["nodes"]) for child in node.get("children", ())
        }

    def view(self, number):
        view = self["bufferViews"][number]
        return self.binary[view["byteOffset"] : view["byteOffset"] + view["byteLength"]]

    def array(self, number):
        accessor = self["accessors"][number]
        values = np.frombuffer(self.view(accessor["bufferView"]), TYPES[accessor["componentType"]])
        return values.reshape(accessor["count"], WIDTHS[accessor["type"]])

    def picture(self, material):
        texture = self["textures"][material["pbrMetallicRoughness"]["baseColorTexture"]["index"]]
        return np.asarray(Image.open(io.BytesIO(self.view(self["images"][texture["source"]]["bufferView"]))))

    def sample(self, sampler, time):
        times, values = self.array(sampler["input"])[:, 0], self.array(sampler["output"]).astype(float)
        assert times[0] >= 0 and (np.diff(times) > 0).all()
        after = np.searchsorted(times, time, "right")
        if after in (0, len(times)) or sampler.get("interpolation") == "STEP":
            return values[max(after - 1, 0)]
        part = (time - times[after - 1]) / (times[after] - times[after - 1])
        a, b = values[after - 1], values[after]
        if len(a) == 4 and (angle := np.arccos(min(abs(a @ b), 1))) > 1e-5:
            return np.sin(angle * (1 - part)) * a + np.sin(angle * part) * b * (-1 if a @ b < 0 else 1)
        return a + (b - a) * part

    def transforms(self, animation=None, time=0.0):
        """Each node's matrix in the scene."""
        nodes = [dict(node) for node in self["nodes"]]
        for each in self.get("animations", ()):
            for channel in each["channels"] if each["name"] == animation else ():
                target = channel["target"]
                nodes[target["node"]][target["path"]] = self.sample(
                    each["samplers"][channel["sampler"]], time
                )
        found = {None: np.eye(4)}

        def of(number):
            if number not in found:
                node, local = nodes[number], np.eye(4)
                *axis, w = (turn := np.array(node.get("rotation", (0, 0, 0, 1)))) / np.linalg.norm(turn)
                cross = np.cross(np.eye(3), axis)
                local[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
                local[:3, 3] = node.get("translation", 0)
                found[number] = of(self.parents.get(number)) @ local
            return found[number]

        return np.array([of(number) for number in range(len(nodes))])

    def corners(self, animation=None, time=0.0):
        """For each primitive of each node: the node, the material, and its triangles' corners with Z up."""
        transforms, found = self.transforms(animation, time), []
        for number, node in enumerate(self["nodes"]):
            for primitive in self["meshes"][node["mesh"]]["primitives"] if "mesh" in node else ():
                columns = {name: self.array(each) for name, each in primitive["attributes"].items()}
                matrices = transforms[number]
                if "skin" in node:
                    skin = self["skins"][node["skin"]]
                    binds = self.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
                    joints = (transforms[skin["joints"]] @ binds)[columns["JOINTS_0"]]
                    matrices = (joints * columns["WEIGHTS_0"][..., None, None]).sum(axis=1)
                points = (matrices[..., :3, :3] @ columns["POSITION"][..., None])[..., 0] + matrices[
                    ..., :3, 3
                ]
                points = points[self.array(primitive["indices"])[:, 0]] @ Y_UP_TO_Z_UP.T
                found.append((node, self["materials"][primitive["material"]], points))
        return found


def posed_corners(model, batch, pose):
    """Where a pose puts the corners of a batch's triangles, at the model's scale."""
    vertices = model.mesh.vertices[model.mesh.indices[batch.first : batch.first + 3 * batch.triangles]]
    points, weights = vertices["position"].astype(float), vertices["blend_weight"] * float(len(pose) > 0)
    if (follows := weights.any(axis=1)).any():
        bones = np.take(
            batch.bone_palette or range(len(pose)), vertices["blend_indices"][follows], mode="clip"
        )
        weights = weights[follows] / weights[follows].sum(axis=1, keepdims=True)
        matrices = (pose[bones] * weights[..., None, None]).sum(axis=1)
        points[follows] = (matrices[:, :3, :3] @ points[follows, :, None])[..., 0] + matrices[:, :3, 3]
    return points * model.scale


def worst_error(glb, model, animation, times):
    """The farthest that a vertex of the file lies from where `model.pose` puts it, in the model's sizes."""
    worst = 0.0
    for time in times:
        pose, pairs = model.pose(animation, time), []
        for node, material, points in glb.corners(animation, time):
            if "skin" in node:
                pairs.append(
                    (points, posed_corners(model, model.batches[material["extras"]["batch"]["number"]], pose))
                )
        assert len(pairs) == sum(bool(batch.material and batch.triangles) for batch in model.batches)
        if pairs:
            ours, expected = map(np.concatenate, zip(*pairs, strict=True))
            size = max(
                np.ptp(expected, axis=0).max(),
                np.ptp(model.mesh.vertices["position"], axis=0).max() * model.scale,
            )
            worst = max(worst, np.linalg.norm(ours - expected, axis=1).max() / size)
    return worst
