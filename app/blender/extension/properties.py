"""What graphs read of each object or instance, by the names that they ask for it."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from mathutils import Vector

from .attributes import rgba_of
from .hashes import as_fractions, lookup3, name_hash
from .protocol import Array

Rgba = Sequence[float]
Reader = Callable[[Any], Rgba]
"""It takes an instance of the dependency graph. A single number comes in all four channels."""

_NOTHING = (0.0, 0.0, 0.0, 0.0)
_NO_ID = 2**31 - 1
_HALF = Vector((0.5, 0.5, 0.5))


def _as_rgba(value: Any) -> Rgba | None:
    if isinstance(value, int | float):
        return (float(value),) * 3 + (1.0,)
    if isinstance(value, str) or not hasattr(value, "__len__") or not 0 < len(value) <= 4:
        return None
    parts = list(value)
    if not all(isinstance(part, int | float) for part in parts):
        return None
    return (*map(float, parts), *(0.0, 0.0, 0.0, 1.0)[len(parts) :])


def find_property(name: str, *owners: Any) -> Rgba:
    """From the first that has it, as a custom property or else as a path to one of Blender's own."""
    for owner in filter(None, owners):
        try:
            value = owner[name] if name in owner else owner.path_resolve(name)
        except ValueError:
            continue
        if rgba := _as_rgba(value):
            return rgba
    return _NOTHING


@lru_cache(maxsize=4096)
def _hash_of_name(name: str) -> int:
    return int(lookup3(name_hash(name), 0)[0])


def _random(instance: Any) -> Rgba:
    number = instance.random_id % 2**32 if instance.is_instance else _hash_of_name(instance.object.name)
    return (number / 2**32,) * 4


def _particle_reader(member: str, frame: float) -> Reader:
    randoms: Array = np.zeros(0)

    def read(instance: Any) -> Rgba:
        nonlocal randoms
        system, index = instance.particle_system, instance.persistent_id[0]
        particle = system.particles[index] if system and index < len(system.particles) else None
        index = index if particle else 0
        if member == "random":
            if index >= len(randoms):
                randoms = as_fractions(lookup3(np.arange(2 * index + 1), 0))
            return (float(randoms[index]),) * 4
        if member == "index" or particle is None:
            return (float(index),) * 4
        if member == "age":
            return (frame - particle.birth_time,) * 4
        value = getattr(particle, member)
        return (value,) * 4 if isinstance(value, float) else (*value, 1.0)

    return read


def _instance_attribute(parent: Any, name: str) -> dict[int, Rgba]:
    """Of the instances that its geometry nodes make, by their ids. Blender offers them from 4.5 on."""
    if not hasattr(parent, "evaluated_geometry") or parent.type in ("EMPTY", "ARMATURE"):
        return {}
    geometry = parent.evaluated_geometry()
    points = geometry.instances_pointcloud()
    values = rgba_of(points.attributes.get(name)) if points else None
    if values is None:
        return {}
    ids = np.arange(len(values), dtype=np.int32)
    if (own := points.attributes.get("id")) and own.data_type == "INT":
        own.data.foreach_get("value", ids)
    return dict(zip(ids.tolist(), values.tolist(), strict=True))


def _instancer_reader(name: str) -> Reader:
    attributes: dict[str, dict[int, Rgba]] = {}

    def read(instance: Any) -> Rgba:
        source, parent, system = instance.object, instance.parent, instance.particle_system
        if parent:
            if parent.name_full not in attributes:
                attributes[parent.name_full] = _instance_attribute(parent, name)
            if by_id := attributes[parent.name_full]:
                outermost = [number for number in instance.persistent_id[:] if number != _NO_ID][-1]
                return by_id.get(outermost, _NOTHING)
        return find_property(name, system and system.settings, parent, source, source.data)

    return read


_READERS: dict[str, Reader] = {
    "object_colour": lambda instance: instance.object.color[:],
    "object_index": lambda instance: (float(instance.object.pass_index),) * 4,
    "object_random": _random,
    "instancer_generated": lambda one: (*(one.orco * 0.5 - _HALF), 1.0) if one.is_instance else _NOTHING,
    "instancer_uv": lambda instance: (*instance.uv, 0.0, 1.0),
}


def property_reader(name: str, scene: Any) -> Reader:
    """It may keep what it finds, so it serves for one reading of the scene."""
    scope, _, rest = name.partition(":")
    if scope == "particle":
        return _particle_reader(rest, scene.frame_current_final)
    if scope == "instancer":
        return _instancer_reader(rest)
    if scope == "object":
        return lambda instance: find_property(rest, instance.object, instance.object.data)
    return _READERS[name]
