"""Reads materials and the nodes of lamps and the world. It keeps materials and images for the next time."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from .cache import Cache, uid_of
from .graph import Graph
from .images import Image, read_image
from .materials import NO_MATERIAL, NO_MEDIUM, Material, read_material, read_medium
from .nodes import Surroundings, has_nodes, read_emitter
from .parts import MEDIA, Part


class _ImageKey(NamedTuple):
    uid: int
    reading: tuple[str, ...]


class _MaterialKey(NamedTuple):
    uid: int
    is_medium: bool
    of_mesh: bool


@dataclass(frozen=True)
class _Reading:
    material: Material
    images: set[_ImageKey]


def _demands(material: Material) -> Hashable:
    """All that an object's reading depends on."""
    graph = material.graph
    names = map(frozenset, (graph.attributes, graph.grids, graph.properties))
    return (*names, material.displaces, material.glows, "volume" in graph.roots)


class ShadingReader:
    def __init__(self) -> None:
        self._readings: Cache[_MaterialKey, _Reading] = Cache()
        self._images: Cache[_ImageKey, dict[str, Image]] = Cache()
        self._fitted: Cache[Hashable, Material] = Cache()

    def forget_materials(self) -> None:
        self._readings = Cache()

    def forget_images(self, uids: set[int]) -> None:
        self._images.drop(lambda key, _: key.uid in uids)
        self._readings.drop(lambda _, reading: any(key.uid in uids for key in reading.images))

    def sweep(self) -> None:
        """Once the whole scene has been read."""
        self._readings.sweep()
        self._fitted.sweep()
        for reading in self._readings.values():
            self._images.keep(reading.images)
        self._images.sweep()

    def begin(self) -> None:
        """Before the whole scene is read."""
        for cache in (self._readings, self._fitted, self._images):
            cache.begin()

    def reread(self, depsgraph: Any, uids: set[int]) -> dict[Material, Material] | None:
        """Those materials, and any that follow the scene. Returns what takes the place of each that now
        differs, or None if one needs its objects read again too."""
        stale = self._readings.drop(lambda key, old: key.uid in uids or old.material.graph.follows_scene)
        sources = {source.session_uid: source for source in bpy.data.materials} if stale else {}
        successors = {}
        for key, reading in stale.items():
            if key.uid not in sources:
                return None
            old, fresh = reading.material, self._read(sources[key.uid], key, depsgraph)
            new = fresh.material
            is_same = (new.description(), new.graph.notes) == (old.description(), old.graph.notes)
            is_alike = _demands(new) == _demands(old)
            if is_same and is_alike:
                self._readings.put(key, _Reading(old, fresh.images))
                continue
            self._readings.put(key, fresh)
            if not is_alike or old.needs_texture_space or new.needs_texture_space:
                return None
            successors[old] = new
        return successors

    def materials_of(self, source: Any, part: Part, depsgraph: Any) -> tuple[Material, ...]:
        slots = [slot.material for slot in source.material_slots] or [None]
        slots = slots if part in ("MESH", "HAIR") else slots[:1]  # as in Cycles
        return tuple(self._fit(self._material_of(slot, part, depsgraph), source, part) for slot in slots)

    def lamp_graph(self, instance: Any, depsgraph: Any) -> Graph:
        return read_emitter(instance.object.data, self._surroundings(depsgraph, set()), instance)

    def world_graphs(self, world: Any, depsgraph: Any) -> tuple[Graph, Material]:
        """Its light, and its volume."""
        surroundings = self._surroundings(depsgraph, set())
        if has_nodes(world):
            graph = read_emitter(world, surroundings)
        else:
            graph = Graph()
            graph.roots["surface"] = graph.add("emission", colour=world.color[:], strength=1) + ".shader"
        return graph, read_medium(world, surroundings)

    def _surroundings(self, depsgraph: Any, asked: set[_ImageKey], *, of_mesh: bool = False) -> Surroundings:
        def image_of(evaluated: Any) -> dict[str, Image]:
            image = evaluated.original
            reading = (image.filepath, image.colorspace_settings.name, image.alpha_mode)
            key = _ImageKey(image.session_uid, reading)
            asked.add(key)
            return self._images.get(key, lambda: read_image(image))

        return Surroundings(depsgraph, image_of, of_mesh)

    def _read(self, source: Any, key: _MaterialKey, depsgraph: Any) -> _Reading:
        read, asked = read_medium if key.is_medium else read_material, set[_ImageKey]()
        surroundings = self._surroundings(depsgraph, asked, of_mesh=key.of_mesh)
        return _Reading(read(source.evaluated_get(depsgraph), surroundings), asked)

    def _material_of(self, source: Any, part: Part, depsgraph: Any) -> Material:
        source = depsgraph.view_layer_eval.material_override or source
        if source is None:
            return NO_MEDIUM if part in MEDIA else NO_MATERIAL
        key = _MaterialKey(uid_of(source), part in MEDIA, part in ("MESH", "HAIR"))
        return self._readings.get(key, lambda: self._read(source, key, depsgraph)).material

    def _fit(self, material: Material, source: Any, part: Part) -> Material:
        if not material.needs_texture_space or part != "MESH":
            return material
        space = (source.data.texspace_location[:], source.data.texspace_size[:])
        return self._fitted.get((material, space), lambda: material.in_texture_space(*space))
