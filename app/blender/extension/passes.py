"""The engine's passes as Blender's, under the names that Cycles gives them."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import bpy
import numpy as np

from .axes import TO_ENGINE
from .cycles_settings import denoises
from .notes import Minor, unmet
from .protocol import Array, Json

_NO_SURFACE_DEPTH = 1e10  # as in Cycles
_MATTE_LEVELS = 3


@dataclass(frozen=True)
class Rendered:
    """A finished picture."""

    arrays: dict[str, Array]
    indices: dict[str, dict[str, int]]
    """The manifest of each pass of indices."""
    camera: Json


@dataclass(frozen=True)
class Pass:
    name: str
    switch: str
    """The view layer's."""
    channels: str
    sources: tuple[str, ...]
    """The engine's passes."""
    convert: Callable[..., Array] = lambda _, values: values
    """It is given the picture, and then the sources."""

    @property
    def socket(self) -> str:
        return "VALUE" if len(self.channels) == 1 else "COLOR" if "R" in self.channels.upper() else "VECTOR"

    def values(self, picture: Rendered) -> Array:
        values = self.convert(picture, *(picture.arrays[source] for source in self.sources))
        return np.ascontiguousarray(values, np.float32)


def _named(short: str, full: str) -> str:
    return full if bpy.app.version >= (5, 0) else short


def _in_blenders_axes(_: Rendered, vectors: Array) -> Array:
    return np.asarray(vectors @ TO_ENGINE)


def _in_cameras_axes(picture: Rendered, vectors: Array) -> Array:
    ahead = np.subtract(picture.camera["target"], picture.camera["eye"])
    right = np.cross(ahead, picture.camera["up"])
    axes = np.stack([right, np.cross(right, ahead), ahead], axis=1)
    return np.asarray(vectors @ (axes / np.linalg.norm(axes, axis=0)))


def _distance(picture: Rendered, positions: Array, depths: Array) -> Array:
    if "orthographic_height" in picture.camera:
        return depths
    return np.where(depths > 0, np.linalg.norm(positions - picture.camera["eye"], axis=2, keepdims=True), 0)


def _pass_indices(source: str, kind: str) -> Callable[[Rendered, Array], Array]:
    def convert(picture: Rendered, numbers: Array) -> Array:
        known = {owner.name_full: owner.pass_index for owner in getattr(bpy.data, kind)}
        table = np.zeros(int(numbers.max()) + 1)
        for name, number in picture.indices[source].items():
            # The engine numbers the parts of one object as Blender numbers namesakes.
            table[number] = known.get(name, known.get(name.rpartition(".")[0], 0))
        return np.asarray(table[numbers.astype(int)])

    return convert


def _matte_level(level: int) -> Callable[[Rendered, Array], Array]:
    return (
        lambda _, ranks: ranks[..., 4 * level : 4 * level + 4]
        if level < _MATTE_LEVELS
        else ranks[..., :4] * 0
    )


def _lobe_passes() -> list[Pass]:
    kinds = {"Diffuse": "Diff", "Glossy": "Gloss", "Transmission": "Trans", "Volume": "Volume"}
    parts = {"Direct": "Dir", "Indirect": "Ind", "Color": "Col"}
    return [
        Pass(
            _named(kinds[kind] + parts[part], f"{kind} {part}"),
            f"{'cycles.' * (kind == 'Volume')}use_pass_{kind}_{part}".lower(),
            "RGB",
            (f"{kind}_{part}".lower().replace("color", "colour"),),
        )
        for kind in kinds
        for part in parts
        if (kind, part) != ("Volume", "Color")
    ]


_DENOISING = "cycles.denoising_store_passes"
_NOISY = Pass("Noisy Image", _DENOISING, "RGBA", ("noisy",))
_SHADOW_CATCHER = Pass("Shadow Catcher", "cycles.use_pass_shadow_catcher", "RGB", ("catcher",))
# The engine's y is down, and Cycles gives the way from the next frame back to this one.
VECTOR = Pass(
    "Vector",
    "use_pass_vector",
    "XYZW",
    ("backflow", "flow", "depth"),
    lambda _, back, forth, depths: np.dstack([back, forth]) * (1, -1, -1, 1) * (depths > 0),
)
_PASSES = (
    Pass("Depth", "use_pass_z", "Z", ("depth",), lambda _, z: np.where(z == 0, _NO_SURFACE_DEPTH, z)),
    Pass("Mist", "use_pass_mist", "Z", ("mist",)),
    Pass("Position", "use_pass_position", "XYZ", ("position",), _in_blenders_axes),
    Pass("Normal", "use_pass_normal", "XYZ", ("normal",), _in_blenders_axes),
    VECTOR,
    Pass(
        "UV",
        "use_pass_uv",
        "UVA",
        ("uv", "depth"),
        lambda _, uv, z: np.dstack([uv[..., 0], 1 - uv[..., 1], z > 0]) * (z > 0),
    ),
    *(
        Pass(
            _named(short, f"{kind.title()} Index"),
            f"use_pass_{kind}_index",
            "X",
            (source,),
            _pass_indices(source, f"{kind}s"),
        )
        for short, kind, source in (("IndexOB", "object", "index"), ("IndexMA", "material", "material_index"))
    ),
    *_lobe_passes(),
    Pass(_named("Emit", "Emission"), "use_pass_emit", "RGB", ("emission",)),
    Pass(_named("Env", "Environment"), "use_pass_environment", "RGB", ("environment",)),
    Pass(
        _named("AO", "Ambient Occlusion"),
        "use_pass_ambient_occlusion",
        "RGB",
        ("ao",),
        lambda _, ao: ao.repeat(3, 2),
    ),
    _SHADOW_CATCHER,
    Pass(
        "Debug Sample Count",
        "cycles.pass_debug_sample_count",
        "X",
        ("samples",),
        lambda _, counts: counts / counts.max(),
    ),
    Pass("Denoising Normal", _DENOISING, "XYZ", ("normal",), _in_cameras_axes),
    Pass("Denoising Albedo", _DENOISING, "RGB", ("albedo",)),
    Pass("Denoising Depth", _DENOISING, "Z", ("position", "depth"), _distance),
    _NOISY,
    *(
        Pass(name.title(), f"equilux.use_pass_{name}", "RGB", (name,))
        for name in ("albedo", "emitted", "direct", "indirect")
    ),
    Pass("Samples", "equilux.use_pass_samples", "X", ("samples",)),
)


def passes_of(scene: Any, layer: Any) -> list[Pass]:
    """Those of the picture's own render."""
    mattes = [
        Pass(
            f"Crypto{name.title()}{level:02}",
            f"use_pass_cryptomatte_{name}",
            "rgba",
            (name,),
            _matte_level(level),
        )
        for name in ("object", "material")
        for level in range((layer.pass_cryptomatte_depth + 1) // 2)
    ]
    # Cycles' add-on may be off.
    known = [one for one in (*_PASSES, *mattes) if hasattr(layer, one.switch.partition(".")[0])]
    return [
        one
        for one in known
        if attrgetter(one.switch)(layer) and (one is not _NOISY or denoises(scene, layer))
    ]


def pass_options(passes: list[Pass], world: Any, *others: str) -> dict[str, str]:
    sources = dict.fromkeys([*(source for one in passes for source in one.sources), *others])
    options = {"passes": ",".join(sources)} if sources else {}
    if world:
        mist, powers = world.mist_settings, {"QUADRATIC": 2, "LINEAR": 1, "INVERSE_QUADRATIC": 0.5}
        options["mist"] = f"{mist.start},{mist.depth},{powers[mist.falloff]}"
        options["ao-distance"] = f"{min(world.light_settings.distance, 1e15)}"
    return options


def notes_on_passes(scene: Any, layer: Any) -> list[str]:
    passes = passes_of(scene, layer)
    sources = {source for one in passes for source in one.sources}
    is_panorama = scene.camera and getattr(scene.camera.data, "type", "") == "PANO"
    return unmet(
        {
            "there is no Cryptomatte by asset": layer.use_pass_cryptomatte_asset,
            "with an opaque film, caught shadows are in the picture as well as in their pass": (
                _SHADOW_CATCHER in passes and not scene.render.film_transparent
            ),
            "the Vector pass of a panorama is black": VECTOR in passes and is_panorama,
            Minor("Cryptomatte levels past the sixth are empty"): (
                layer.pass_cryptomatte_depth > 2 * _MATTE_LEVELS and sources & {"object", "material"}
            ),
            Minor("passes of depth, position and indices have an Alpha Threshold of 0.5"): (
                layer.pass_alpha_threshold != 0.5
                and sources & {"depth", "position", "index", "material_index"}
            ),
        }
    )
