"""Sends snapshots to the engine, without the meshes and images that it already has. Any thread may do it."""

from collections.abc import Callable

import numpy as np

from .axes import TO_ENGINE
from .baking import Baker, Surface
from .cache import Cache, digest_of
from .child import Child
from .materials import is_uniform
from .notes import Notes
from .protocol import Array, Json
from .scene_reader import Lamp, Shape, Snapshot
from .textures import FittedMaterial, MaterialFitter
from .worlds import describe_world

_UNUSED_SLOT: Json = {"name": "", "parameters": {}, "maps": {}}


def _mesh_arrays(
    shape: Shape, fitted: dict[int, FittedMaterial], layouts: dict[int, Array]
) -> dict[str, Array]:
    """A corner has only one material, so each material fills the engine's attributes in its own way."""
    mesh = shape.mesh.unshared() if layouts else shape.mesh
    arrays = mesh.geometry() | {"materials": mesh.slots}
    count = len(mesh.corner_vertices)
    for slot, material in fitted.items():
        corners = mesh.triangles[mesh.slots == slot].ravel() if len(fitted) > 1 else slice(None)
        for number, name in enumerate(material.uv_maps):
            places = layouts[slot] if name is None else mesh.uv_maps[name][corners]
            flipped = places * np.array([1, -1], np.float32) + np.array([0, 1], np.float32)
            arrays.setdefault(f"uv{number}", np.zeros((count, 2), np.float32))[corners] = flipped
        if material.colour_attribute:
            colours = arrays.setdefault("colours", np.ones((count, 4), np.float32))
            colours[corners, :3] = mesh.attributes[material.colour_attribute][corners, :3]
    return arrays


class SceneSender:
    def __init__(self, engine: Child, cache: Cache) -> None:
        """The cache keeps baked textures, and may outlive the engine. Its owner sweeps it."""
        self._engine, self._cache = engine, cache
        self._held: set[tuple[str, str]] = set()
        self._needed: set[tuple[str, str]] = set()

    def send(self, snapshot: Snapshot, baker: Baker) -> Notes:
        self._needed = set()
        materials: dict[str, tuple[int, Json]] = {}
        shapes, matrices = [], []
        for shape in snapshot.shapes.values():
            key, descriptions = self._send_shape(shape, snapshot, baker)
            numbers = [materials.setdefault(repr(one), (len(materials), one))[0] for one in descriptions]
            shapes.append(
                {
                    "mesh": key,
                    "materials": numbers,
                    "parameters": {name: [int(on)] for name, on in shape.switches.items()},
                    "objects": [{"name": name, "count": len(own)} for name, own in shape.matrices.items()],
                }
            )
            matrices += [matrix for own in shape.matrices.values() for matrix in own]
        world, panorama = describe_world(snapshot.world, baker, self._cache, snapshot.bake_size)
        if panorama:
            self._send_texels("panorama", panorama.key, panorama.texels)
        header = {
            "kind": "scene",
            "materials": [description for _, description in materials.values()],
            "shapes": shapes,
            "lamps": [self._lamp(lamp, snapshot.notes, baker) for lamp in snapshot.lamps],
            "world": world,
        }
        rows = np.array(matrices, np.float32).reshape(-1, 4, 4)[:, :3]
        self._engine.send(header, {"matrices": TO_ENGINE @ rows})
        self._held = self._needed
        return snapshot.notes

    def _send_once(self, header: Json, arrays: Callable[[], dict[str, Array]]) -> None:
        key = (header["kind"], header["key"])
        if key not in self._held and key not in self._needed:
            self._engine.send(header, arrays())
        self._needed.add(key)

    def _send_texels(self, kind: str, key: str, texels: Array) -> None:
        header = {"kind": kind, "key": key, "width": texels.shape[1], "height": texels.shape[0]}
        self._send_once(header, lambda: {"texels": texels})

    def _send_shape(self, shape: Shape, snapshot: Snapshot, baker: Baker) -> tuple[str, list[Json]]:
        """Returns the key of its mesh, and a material for each slot."""
        fitter = MaterialFitter(baker, self._cache)
        fitted, layouts = {}, {}
        descriptions = [_UNUSED_SLOT] * len(shape.materials)
        for slot in shape.mesh.used_slots:
            surface = Surface(shape.mesh, slot, shape.owner, snapshot.bake_size)
            material = fitted[slot] = fitter.fit(shape.materials[slot], surface)
            descriptions[slot] = material.description
            snapshot.notes.add(f"Material '{shape.materials[slot].name}'", material.notes)
            if None in material.uv_maps:
                layouts[slot] = baker.layout(surface)
            for texture in material.textures:
                if texture.texels is not None:
                    self._send_texels("image", texture.digest, texture.texels)
        uses = [(material.uv_maps, material.colour_attribute) for material in fitted.values()]
        key = digest_of(shape.mesh.digest, uses, snapshot.bake_size if layouts else 0)
        self._send_once({"kind": "mesh", "key": key}, lambda: _mesh_arrays(shape, fitted, layouts))
        return key, descriptions

    @staticmethod
    def _lamp(lamp: Lamp, notes: Notes, baker: Baker) -> Json:
        if not is_uniform(lamp.tint):
            notes.add(f"Lamp '{lamp.name}'", ["its nodes are left out, since they hold a texture"])
            return lamp.fields
        parts = zip(lamp.fields["intensity"], baker.uniform(lamp.tint), strict=True)
        return lamp.fields | {"intensity": [min(max(own * tint, 0), 1e15) for own, tint in parts]}
