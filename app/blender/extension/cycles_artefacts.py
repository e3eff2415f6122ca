"""Where the picture differs because Cycles' has an artefact. Someone who switches engines should hear why."""

from collections.abc import Iterator
from typing import Any

from .materials import Material
from .notes import Notes
from .parts import MEDIA
from .snapshot import Snapshot

_PATTERNS = ("noise", "voronoi", "wave", "gabor", "magic")
# By default a step is a tenth of the object's size.
_FINE_STEP_RATE = 0.25


def _doubles(snapshot: Snapshot) -> Iterator[str]:
    """The objects that lie exactly on an earlier one. Instances are not searched."""
    seen: set[tuple[bytes, bytes]] = set()
    for shape in (one for one in snapshot.shapes.values() if one.part == "MESH"):
        if any("volume" in material.graph.roots for material in shape.materials):
            continue
        positions = shape.mesh.arrays["positions"]
        outline = positions[:: len(positions) // 16 + 1].tobytes()
        for name, copies in shape.objects.items():
            if len(copies[0].numbers) == 1:
                key = (outline, snapshot.matrices[copies[0].numbers[0]].tobytes())
                if key in seen:
                    yield name
                seen.add(key)


def _has_patterned_volume(material: Material) -> bool:
    graph = material.graph
    return "volume" in graph.roots and any(node["type"] in _PATTERNS for node in graph.nodes.values())


def _has_pure_colour(material: Material, *, has_grids: bool) -> bool:
    """In a volume that varies, and absorbs the channels that it does not scatter."""
    return any(
        node["type"] == "principled_volume"
        and (has_grids or isinstance(node["density"], str))
        and isinstance(node["colour"], tuple)
        and min(node["colour"]) == 0 < max(node["colour"])
        for node in material.graph.nodes.values()
    )


def notes_on(snapshot: Snapshot, scene: Any) -> Notes:
    notes, cycles = Notes(), getattr(scene, "cycles", None)
    if cycles is None:
        return notes
    for name in _doubles(snapshot):
        notes.add(
            f"Object '{name}'", ["it lies exactly on another, and is not blackened by that as in Cycles"]
        )
    # From Blender 5 on, Cycles steps through volumes only if it is told to.
    takes_steps = getattr(cycles, "volume_biased", True)
    takes_long_steps = takes_steps and cycles.volume_step_rate > _FINE_STEP_RATE
    world_shines = snapshot.world.graph.constant_emission() != (0, 0, 0)
    for shape in snapshot.shapes.values():
        for material in filter(_has_patterned_volume, shape.materials if takes_long_steps else ()):
            text = "its volume keeps all its pattern, where Cycles' steps may miss much of it"
            notes.add(f"Material '{material.name}'", [text])
        for material in () if takes_steps else shape.materials:
            if _has_pure_colour(material, has_grids=shape.part in MEDIA):
                text = "its volume keeps the light that Cycles loses when a channel of the Color is exactly 0"
                notes.add(f"Material '{material.name}'", [text])
        for name in shape.objects if world_shines and not shape.parameters["casts_shadow"] else ():
            notes.add(f"Object '{name}'", ["it lets all the world's light pass, and in Cycles only part"])
    return notes
