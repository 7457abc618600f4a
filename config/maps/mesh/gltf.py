"""Reads the objects of a glTF or GLB file's scene."""

from typing import Any

import numpy as np

from ...pacing import pause_point
from ...schema.settings import Limits
from .files import MeshFiles
from .gltf_data import Arrays
from .gltf_document import Document, Node, item, parse
from .scene import Exclusions, Floats, MeshError, SceneObject, check_triangle_count, compose

# For each part of a transform: its accessor's type, and its value when it is not given.
TRANSFORM_PARTS = {
    "TRANSLATION": ("VEC3", (0.0, 0.0, 0.0)),
    "ROTATION": ("VEC4", (0.0, 0.0, 0.0, 1.0)),
    "SCALE": ("VEC3", (1.0, 1.0, 1.0)),
}


def _transforms(translation: Floats, rotation: Floats, scale: Floats) -> Floats:
    """A transform for each row of the three."""
    x, y, z, w = rotation.T
    # Dividing by the length takes out the rounding of a quaternion that was saved as text.
    length2 = x * x + y * y + z * z + w * w
    k = 2 / np.where(length2 > 0, length2, 1)
    rows = [
        [1 - k * (y * y + z * z), k * (x * y - z * w), k * (x * z + y * w)],
        [k * (x * y + z * w), 1 - k * (x * x + z * z), k * (y * z - x * w)],
        [k * (x * z - y * w), k * (y * z + x * w), 1 - k * (x * x + y * y)],
    ]
    turned = np.array(rows).transpose(2, 0, 1) * scale[:, None, :]
    return np.concatenate((turned, translation[:, :, None]), axis=2)


def _local_transforms(nodes: list[Node]) -> Floats:
    parts = (
        np.array([getattr(node, name.lower()) or default for node in nodes])
        for name, (_, default) in TRANSFORM_PARTS.items()
    )
    transforms = _transforms(*parts)
    for index, node in enumerate(nodes):
        if node.matrix:
            transforms[index] = np.reshape(node.matrix, (4, 4)).T[:3]
    return transforms


def _extras(written: Any) -> dict[str, Any]:
    """Godot keeps a node's extras in metadata that is named `extras` too, and may nest them."""
    if not isinstance(written, dict):
        return {}
    inner = written.get("extras")
    return written | inner if isinstance(inner, dict) else written


def _roots(document: Document) -> list[int]:
    if document.scenes:
        return item(document.scenes, document.scene, "scenes").nodes
    children = {child for node in document.nodes for child in node.children}
    return [index for index in range(len(document.nodes)) if index not in children]


def _walk(document: Document, root: SceneObject, exclusions: Exclusions) -> None:
    local = _local_transforms(document.nodes)
    bones = {joint for skin in document.skins for joint in skin.joints}
    waiting, seen = [(root, index) for index in reversed(_roots(document))], set()
    while waiting:
        parent, index = waiting.pop()
        node = item(document.nodes, index, "nodes")
        if index in seen:
            raise MeshError(f"nodes[{index}] has two parents, or is its own ancestor")
        seen.add(index)
        mesh = None if node.mesh is None else item(document.meshes, node.mesh, "meshes")
        if exclusions.leave_out(node.name or "", (mesh and mesh.name) or ""):
            continue
        made = SceneObject(index, node.name or "", compose(parent.transform, local[index]))
        made.extras = _extras(node.extras)
        made.is_empty = index not in bones and not (
            node.children or mesh or node.camera is not None or node.extensions
        )
        parent.children.append(made)
        waiting += [(made, child) for child in reversed(node.children)]


def _instancing(node: Node) -> dict[str, int]:
    instancing = node.extensions and node.extensions.instancing
    given = instancing.attributes if instancing else {}
    return {name: given[name] for name in TRANSFORM_PARTS if name in given}


def _want_instances(node: Node, arrays: Arrays) -> int:
    counts = {arrays.want(at, TRANSFORM_PARTS[name][0]) for name, at in _instancing(node).items()}
    if len(counts) > 1:
        raise MeshError("the arrays of a node's instances differ in length")
    return counts.pop() if counts else 1


def _instances(node: Node, arrays: Arrays, count: int) -> Floats:
    given = _instancing(node)
    return _transforms(
        *(
            arrays.numbers(given[name]) if name in given else np.tile(default, (count, 1))
            for name, (_, default) in TRANSFORM_PARTS.items()
        )
    )


def read_gltf(files: MeshFiles, exclusions: Exclusions, limits: Limits) -> SceneObject:
    """Returns an object that stands for the scene."""
    document, own_buffer = parse(files.read_main())
    root, arrays = SceneObject(-1, ""), Arrays(document, own_buffer, files, limits)
    if document.nodes:
        _walk(document, root, exclusions)
    sizes: dict[int, int] = {}
    drawn: list[tuple[SceneObject, int, int]] = []
    for made in list(root.family())[1:]:
        pause_point()
        node = document.nodes[made.number]
        # A skinned mesh is a character or a flag, and its bones say where it is.
        if node.mesh is None or node.skin is not None:
            continue
        if node.mesh not in sizes:
            primitives = document.meshes[node.mesh].primitives
            sizes[node.mesh] = sum(map(arrays.want_primitive, primitives))
        if sizes[node.mesh] and (copies := _want_instances(node, arrays)):
            drawn.append((made, node.mesh, copies))
    check_triangle_count(sum(sizes[mesh] * copies for _, mesh, copies in drawn), limits)
    arrays.decode()
    meshes = dict.fromkeys(mesh for _, mesh, _ in drawn)
    shapes = {mesh: arrays.shape(document.meshes[mesh].primitives) for mesh in meshes}
    for made, mesh, copies in drawn:
        pause_point()
        made.shape = shapes[mesh]
        if _instancing(node := document.nodes[made.number]):
            made.instances = compose(made.transform, _instances(node, arrays, copies))
    return root
