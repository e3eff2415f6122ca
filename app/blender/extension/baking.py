"""Has baker.py work out what only Cycles can."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .cache import Cache
from .child import Child
from .evaluation import NeedsBakingError, constant_of
from .graph import Link, Value, nodes_of
from .materials import depends_on_object, depends_on_scale
from .meshes import Mesh
from .protocol import Array, Json

_SCRIPT = """import importlib, os, sys
folder, package = os.path.split(os.environ["EQUILUX_EXTENSION"])
sys.path.insert(0, folder)
importlib.import_module(package + ".baker").main()"""
_OCCLUSION_SAMPLES = 16
_TRIANGLE = {
    "positions": np.eye(3, dtype=np.float32),
    "corner_vertices": np.arange(3, dtype=np.int32),
    "layout": np.array([[0, 0], [1, 0], [0, 1]], np.float32),
}


@dataclass(frozen=True)
class Surface:
    """The triangles of a mesh that have one material."""

    mesh: Mesh
    slot: int
    owner: Json
    bake_size: int


def _start_baker() -> Child:
    # Blender as a Python module has no program of its own.
    options = ["--background", "--factory-startup", "--python-expr"]
    command = [bpy.app.binary_path, *options] if bpy.app.binary_path else [sys.executable, "-c"]
    environment = {**os.environ, "EQUILUX_EXTENSION": str(Path(__file__).parent)}
    return Child("baker", [*command, _SCRIPT], environment, on_stdout=False)


def _described(value: Value) -> tuple[Json, dict[str, Array]]:
    nodes = nodes_of(value)
    numbers = {node: number for number, node in enumerate(nodes)}

    def reference(item: Value) -> Any:
        return {"node": numbers[item.node], "output": item.output} if isinstance(item, Link) else item

    listing = [
        {
            "kind": node.kind,
            "properties": node.properties,
            "inputs": {name: reference(item) for name, item in node.inputs.items()},
            "image": node.image and node.image.digest,
        }
        for node in nodes
    ]
    images = {node.image for node in nodes if node.image}
    arrays = {image.digest: np.dstack([image.colour(), image.alpha()]) for image in images}
    return {"nodes": listing, "value": reference(value)}, arrays


def _relevant(owner: Json, value: Value) -> Json:
    """Only what changes the result, so that moving an object need not bake it again."""
    nodes = nodes_of(value)
    return owner if depends_on_object(nodes) else {"scale": owner["scale"]} if depends_on_scale(nodes) else {}


class Baker:
    """Its process starts when it is first needed. Results are in rows from the bottom."""

    def __init__(self, cache: Cache, is_cancelled: Callable[[], bool], on_bake: Callable[[], None]) -> None:
        self._cache, self._is_cancelled, self._on_bake = cache, is_cancelled, on_bake
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()
            self._child = None

    def layout(self, surface: Surface) -> Array:
        """UV coordinates without overlaps, for the corners of Mesh.unshared(slot)."""

        def make() -> Array:
            arrays = surface.mesh.unshared(surface.slot).geometry()
            return self._ask({"kind": "layout", "size": surface.bake_size}, arrays)

        return self._cache.get(("layout", surface.mesh.digest, surface.slot, surface.bake_size), make)

    def key_of(self, value: Value, surface: Surface) -> str:
        """Equal for any two that bake alike."""
        owner = _relevant(surface.owner, value)
        return repr((value, surface.mesh.digest, surface.slot, surface.bake_size, owner))

    def surface(self, value: Value, surface: Surface, *, is_normal: bool) -> Array:
        """A normal comes as a normal map."""
        mesh = surface.mesh.unshared(surface.slot)
        arrays = mesh.geometry() | {"layout": self.layout(surface)}
        arrays |= {f"uv:{name}": values for name, values in mesh.uv_maps.items()}
        arrays |= {f"attribute:{name}": values for name, values in mesh.attributes.items()}
        return self._bake(value, arrays, _relevant(surface.owner, value), surface.bake_size, is_normal)

    def uniform(self, value: Value, owner: Json | None = None) -> tuple[float, ...]:
        """Three numbers, for a value that is the same all over a surface."""
        try:
            return constant_of(value)
        except NeedsBakingError:
            relevant = _relevant(owner, value) if owner else {}
            texels = self._cache.get(
                ("uniform", value, repr(relevant)), lambda: self._bake(value, _TRIANGLE, relevant, 4, False)
            )
            return tuple(texels[0, 0].tolist())

    def world(self, value: Value, width: int) -> Array:
        """A panorama."""
        header, images = _described(value)
        return self._ask({"kind": "world", "size": width, **header}, images)

    def _bake(self, value: Value, arrays: dict[str, Array], owner: Json, size: int, is_normal: bool) -> Array:
        header, images = _described(value)
        is_noisy = any(node.kind in ("AmbientOcclusion", "Bevel") for node in nodes_of(value))
        header |= {"kind": "surface", "owner": owner, "size": size, "is_normal": is_normal}
        return self._ask(header | {"samples": _OCCLUSION_SAMPLES if is_noisy else 1}, arrays | images)

    def _ask(self, header: Json, arrays: dict[str, Array]) -> Array:
        self._on_bake()
        self._child = self._child or _start_baker()
        self._child.send(header, arrays)
        return self._child.wait(self._is_cancelled).arrays["result"]
