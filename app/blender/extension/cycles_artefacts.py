"""Where the picture differs because Cycles' has an artefact. Someone who switches engines should hear why."""

from collections.abc import Iterator
from typing import Any

from .materials import Material
from .notes import Minor, Notes, unmet
from .overlaps import overlapping_objects
from .parts import MEDIA
from .snapshot import Shape, Snapshot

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


def _refracts(shape: Shape) -> bool:
    return any(
        node["type"] in ("glass", "refraction") or node.get("transmission_weight")
        for material in shape.materials
        for node in material.graph.nodes.values()
    )


def _notes_on_shadowless(snapshot: Snapshot) -> Notes:
    """In Cycles only shadow rays pass such an object. The share of a light that bounces find is blocked,
    or is refracted and comes on top of the rest."""
    notes, shapes = Notes(), snapshot.shapes.values()
    world_shines = snapshot.world.graph.constant_emission() != (0, 0, 0)
    glowing = [shape for shape in shapes if any(material.glows for material in shape.materials)]
    lamps = [lamp.fields for lamp in snapshot.lamps if lamp.fields["met_by_rays"]]
    has_area_lamp = any(lamp["kind"] in ("rectangle", "disc") for lamp in lamps)
    has_round_lamp = any(lamp.get("radius") or lamp.get("sun_angle") for lamp in lamps)
    for shape in (one for one in shapes if not one.parameters["casts_shadow"]):
        has_large_light = has_area_lamp or any(other is not shape for other in glowing)
        texts = unmet(
            {
                "it lets all the world's light pass, and in Cycles only part": world_shines,
                "it casts no shadow and no caustic, where Cycles adds the light that it refracts": (
                    (has_large_light or has_round_lamp) and _refracts(shape)
                ),
                Minor("it lets all the light of a large lamp pass, and in Cycles only part"): has_large_light,
            }
        )
        for name in shape.objects:
            notes.add(f"Object '{name}'", texts)
    return notes


def notes_on(snapshot: Snapshot, camera: Any, scene: Any) -> Notes:
    notes, cycles = Notes(), getattr(scene, "cycles", None)
    if cycles is None:
        return notes
    doubles = list(_doubles(snapshot))
    for name in doubles:
        notes.add(
            f"Object '{name}'", ["it lies exactly on another, and is not blackened by that as in Cycles"]
        )
    for pair in filter(set(doubles).isdisjoint, overlapping_objects(snapshot, camera, scene)):
        for name in pair:
            text = "it has faces in the same place as others, where Cycles may show black or the other face"
            notes.add(f"Object '{name}'", [text])
    # From Blender 5 on, Cycles steps through volumes only if it is told to.
    takes_steps = getattr(cycles, "volume_biased", True)
    takes_long_steps = takes_steps and cycles.volume_step_rate > _FINE_STEP_RATE
    for shape in snapshot.shapes.values():
        for material in filter(_has_patterned_volume, shape.materials if takes_long_steps else ()):
            text = "its volume keeps all its pattern, where Cycles' steps may miss much of it"
            notes.add(f"Material '{material.name}'", [text])
        for material in () if takes_steps else shape.materials:
            if _has_pure_colour(material, has_grids=shape.part in MEDIA):
                text = "its volume keeps the light that Cycles loses when a channel of the Color is exactly 0"
                notes.add(f"Material '{material.name}'", [text])
    notes.extend(_notes_on_shadowless(snapshot))
    return notes
