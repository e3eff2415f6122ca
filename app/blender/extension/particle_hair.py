"""The hair of an object's particle systems, as curves. Blender offers it only a point at a time."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from .attributes import generated_of, padded
from .geometry import Geometry
from .protocol import Array
from .strands import round_geometry


def _rows(vectors: Iterable[Any], count: int, width: int) -> Array:
    # A slice of a Vector is a tuple, which is walked far sooner.
    numbers = chain.from_iterable(vector[:] for vector in vectors)
    return np.fromiter(numbers, np.float32, count * width).reshape(count, width)


def _linear(srgb: Array) -> Array:
    return np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def hair_modifiers(source: Any, *, is_final: bool) -> list[Any]:
    if not source.particle_systems or source.mode in ("EDIT", "PARTICLE_EDIT"):
        return []
    return [
        modifier
        for modifier in source.modifiers
        if modifier.type == "PARTICLE_SYSTEM"
        and (modifier.show_render if is_final else modifier.show_viewport)
        and (modifier.particle_system.settings.type, modifier.particle_system.settings.render_type)
        == ("HAIR", "PATH")
    ]


class _Hair:
    """One system's strands, in the space of its object."""

    def __init__(self, source: Any, modifier: Any, *, is_final: bool) -> None:
        self._modifier, self._system = modifier, modifier.particle_system
        settings = self.settings = self._system.settings
        parents, children = len(self._system.particles), len(self._system.child_particles)
        children = children if is_final else children * settings.display_percentage // 100
        # Children are numbered after their parents, and are rendered in their place.
        self.numbers = range(parents if children and settings.child_type != "NONE" else 0, parents + children)
        steps = 2 ** (settings.render_step if is_final else settings.display_step) + 1
        self.steps = steps + (settings.kink_extra_steps if settings.kink == "SPIRAL" else 0)
        self.points = self._read_points(source)

    def _read_points(self, source: Any) -> Array:
        point_of, steps, count = self._system.co_hair, range(self.steps), len(self.numbers)
        vectors = (point_of(source, particle_no=one, step=step) for one in self.numbers for step in steps)
        points = _rows(vectors, count * self.steps, 3).reshape(count, self.steps, 3)
        # Past the end of a strand that has been cut short, Blender gives zeros.
        for step in steps[1:]:
            is_past = ~points[:, step].any(axis=1)
            points[is_past, step] = points[is_past, step - 1]
        to_object = np.array(source.matrix_world.inverted_safe(), np.float32)
        return np.asarray(points @ to_object[:3, :3].T + to_object[:3, 3])

    def radii(self) -> Array:
        settings = self.settings
        along = np.zeros(self.points.shape[:2], np.float32)
        along[:, 1:] = np.linalg.norm(np.diff(self.points, axis=1), axis=2).cumsum(axis=1)
        lengths = along[:, -1:]
        power = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-6)
        of_root = (1 - along / lengths.clip(1e-30)) ** power
        widths = settings.tip_radius + of_root * (settings.root_radius - settings.tip_radius)
        if settings.use_close_tip:
            widths[:, -1] = 0
        return np.asarray(widths * (lengths > 0) * (settings.radius_scale / 2), np.float32).ravel()

    def at_roots(self, mesh: Any, name: str) -> Array | None:
        """RGBA for each strand, or None if the emitter lacks it."""
        kind, _, own_name = name.partition(":")
        if kind == "generated":
            return padded(generated_of(mesh, self.points[:, 0]))
        if name == "uv":
            own_name = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
        elif name == "colour:":
            own_name = mesh.attributes.default_color_name
        if kind == "tangent" or not own_name:
            return None
        if (layer := mesh.uv_layers.find(own_name)) >= 0:
            return padded(self._on_emitter(self._system.uv_on_emitter, 2, uv_no=layer))
        if (layer := mesh.vertex_colors.find(own_name)) >= 0:
            return padded(_linear(self._on_emitter(self._system.mcol_on_emitter, 3, vcol_no=layer)))
        return None

    def _on_emitter(self, look_up: Any, width: int, **layer: int) -> Array:
        # A child is found by its number alone, but Blender still wants some particle.
        parents = self._system.particles[:]
        vectors = (
            look_up(self._modifier, parents[one % len(parents)], particle_no=one, **layer)
            for one in self.numbers
        )
        return _rows(vectors, len(self.numbers), width)


def read_particle_hair(
    source: Any, slot_count: int, attributes: frozenset[str], *, is_final: bool
) -> Geometry:
    modifiers = [one for one in hair_modifiers(source, is_final=is_final) if one.particle_system.particles]
    systems = [_Hair(source, modifier, is_final=is_final) for modifier in modifiers]
    if not systems:
        return Geometry()
    sizes = [len(hair.numbers) for hair in systems]
    counts = np.array([hair.steps for hair in systems], np.int32).repeat(sizes)
    slots = np.array([hair.settings.material - 1 for hair in systems], np.int32).clip(0, slot_count - 1)

    def read(name: str) -> Array | None:
        found = [values for hair in systems if (values := hair.at_roots(source.data, name)) is not None]
        return np.concatenate(found).repeat(counts, axis=0) if found else None

    return round_geometry(
        np.concatenate([hair.points.reshape(-1, 3) for hair in systems]),
        np.concatenate([hair.radii() for hair in systems]),
        {"point_counts": counts, "materials": slots.repeat(sizes)},
        attributes,
        read,
    )
