"""Sends snapshots to the engine, without the meshes and images that it already has. Any thread may do it."""

from collections.abc import Callable

import numpy as np

from .axes import TO_ENGINE
from .cache import digest_of
from .child import Child
from .graph import Graph
from .images import Image
from .materials import Material
from .notes import Notes
from .protocol import Array, Json, Message
from .skies import Sky, SkyBaker
from .snapshot import Lamp, Shape, Snapshot
from .worlds import as_panorama, sun_lamp

_BRIGHTEST = 1e15


def _placements(snapshot: Snapshot) -> dict[str, Array]:
    objects = [copies for shape in snapshot.shapes.values() for copies in shape.copies()]
    numbers = np.concatenate([np.empty(0, np.intp), *(one.numbers for one in objects)])
    matrices = snapshot.matrices[numbers]
    arrays, first = {"matrices": TO_ENGINE @ matrices[:, :3]}, 0
    if snapshot.paths:
        paths = [snapshot.paths.get(number, matrices[:0]) for number in numbers.tolist()]
        arrays["path_lengths"] = np.array([len(path) for path in paths], np.int32)
        arrays["path_matrices"] = TO_ENGINE @ np.concatenate(paths)[:, :3]
    for one in objects:
        for name, rows in one.properties.items():
            if f"property:{name}" not in arrays:
                arrays[f"property:{name}"] = np.zeros((len(matrices), 4), np.float32)
            arrays[f"property:{name}"][first : first + len(rows)] = rows
        first += len(one.numbers)
    return arrays


def _without_names(header: Json) -> Json:
    unnamed = {kind: [one | {"name": ""} for one in header[kind]] for kind in ("materials", "lamps")}
    shapes = [shape | {"objects": [one["count"] for one in shape["objects"]]} for shape in header["shapes"]]
    return header | unnamed | {"shapes": shapes}


def _look_alike(one: Message, other: Message) -> bool:
    return (
        one.arrays.keys() == other.arrays.keys()
        and all(np.array_equal(values, other.arrays[name]) for name, values in one.arrays.items())
        and _without_names(one.header) == _without_names(other.header)
    )


class SceneSender:
    def __init__(
        self,
        engine: Child,
        is_cancelled: Callable[[], bool] = lambda: False,
        on_bake: Callable[[], None] = lambda: None,
    ) -> None:
        """The two functions are called while a sky is baked."""
        self._engine, self._baker = engine, SkyBaker(is_cancelled, on_bake)
        self._held: set[tuple[str, str]] = set()
        self._needed: set[tuple[str, str]] = set()
        self._last: Message | None = None

    def close(self) -> None:
        self._baker.close()

    def send(self, snapshot: Snapshot) -> Notes:
        self._send_scene(self._scene(snapshot))
        return snapshot.notes

    def send_if_changed(self, snapshot: Snapshot) -> bool:
        """Returns whether it gives another picture than the last did."""
        scene = self._scene(snapshot)
        if self._last and _look_alike(scene, self._last):
            return False
        self._send_scene(scene)
        return True

    def _send_scene(self, scene: Message) -> None:
        self._engine.send(scene.header, scene.arrays)
        self._held, self._last = self._needed, scene

    def _scene(self, snapshot: Snapshot) -> Message:
        """Sends the meshes and images that it names."""
        world = snapshot.world
        self._needed = set()
        materials: dict[Material, int] = {}
        shapes = [self._shape(shape, materials) for shape in snapshot.shapes.values()]
        for material in filter(None, [*materials, world.atmosphere]):
            self._send_images(material.graph)
        header = {
            "kind": "scene",
            "materials": [material.description() for material in materials],
            "shapes": shapes,
            "world": self._world(world.graph) | world.fields,
            "atmosphere": world.atmosphere and world.atmosphere.description(),
            "volume_bounces": snapshot.volume_bounces,
            "views": snapshot.views,
            "light_groups": snapshot.light_groups,
            "lamps": [self._lamp(lamp) for lamp in snapshot.lamps],
        }
        return Message(header, _placements(snapshot))

    def _is_new(self, kind: str, key: str) -> bool:
        """Notes too that this scene needs it."""
        is_new = (kind, key) not in self._held and (kind, key) not in self._needed
        self._needed.add((kind, key))
        return is_new

    def _send_texels(self, kind: str, key: str, texels: Array) -> None:
        header = {"kind": kind, "key": key, "width": texels.shape[1], "height": texels.shape[0]}
        self._engine.send(header, {"texels": texels[::-1]})

    def _send_image(self, key: str, image: Image | dict[str, Image] | Sky) -> None:
        if not self._is_new("image", key):
            return
        if isinstance(image, dict):
            # The engine keeps tiles only as parts of their image.
            for tile in image.values():
                self._send_texels("image", tile.digest, tile.texels)
            tiles = {number: tile.digest for number, tile in image.items()}
            self._engine.send({"kind": "image", "key": key, "tiles": tiles})
        else:
            texels = self._baker.texels(image) if isinstance(image, Sky) else image.texels
            self._send_texels("image", key, texels)

    def _send_images(self, graph: Graph) -> None:
        for node in graph.nodes.values():
            if "image" in node:
                self._send_image(node["image"], graph.images[node["image"]])

    def _shape(self, shape: Shape, materials: dict[Material, int]) -> Json:
        key = digest_of(shape.mesh.digest, shape.dicing)
        if self._is_new("mesh", key):
            dicing = {"dicing": shape.dicing} if shape.dicing else {}
            self._engine.send({"kind": "mesh", "key": key, **shape.mesh.fields, **dicing}, shape.mesh.arrays)
        return {
            "mesh": key,
            "materials": [materials.setdefault(one, len(materials)) for one in shape.materials],
            "parameters": {name: [int(value)] for name, value in shape.parameters.items()},
            "objects": [
                {"name": name, "count": sum(len(one.numbers) for one in own)}
                for name, own in shape.objects.items()
            ],
        }

    def _lamp(self, lamp: Lamp) -> Json:
        if lamp.graph is None:
            return lamp.fields
        if tint := lamp.graph.constant_emission():
            parts = zip(lamp.fields["intensity"], tint, strict=True)
            return lamp.fields | {"intensity": [min(own * part, _BRIGHTEST) for own, part in parts]}
        self._send_images(lamp.graph)
        return lamp.fields | {"name": lamp.name, "graph": lamp.graph.description()}

    def _world(self, graph: Graph) -> Json:
        if not graph.aovs and (colour := graph.constant_emission()):
            return {"colour": colour}
        if not graph.aovs and (found := as_panorama(graph)):
            image, world = found
            if self._is_new("panorama", image.digest):
                self._send_texels("panorama", image.digest, image.colour().clip(0, 1e12))
            return world
        self._send_images(graph)
        suns = [
            sun_lamp(graph, link, disc, disc.mean_radiance(self._baker.texels(disc)))
            for link, disc in graph.suns.items()
        ]
        return {"colour": [1, 1, 1], "graph": graph.description(), "suns": suns}
