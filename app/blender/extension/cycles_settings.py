"""What Cycles' settings in a scene ask of the engine."""

import zlib
from typing import Any

# At this ratio the two engines leave as much error in the picture. scripts/measure-threshold measures it.
_NOISE_FOR_THRESHOLD = 0.5
MOST_SAMPLES = 1 << 24

OVERRULED = {
    "samples": ("samples",),
    "time_limit": ("time_limit",),
    "noise": ("use_adaptive_sampling", "adaptive_threshold"),
    "denoise": ("use_denoising",),
    "viewport_samples": ("preview_samples",),
    "viewport_denoise": ("use_preview_denoising",),
    "seed": ("seed", "use_animated_seed"),
    "max_bounces": ("max_bounces",),
    "clamp": ("sample_clamp_indirect",),
    "regularise": ("blur_glossy",),
    "transparent_glass": ("film_transparent_glass",),
}
"""For each setting of `scene.equilux`, those of `scene.cycles` that it takes the place of."""


def follows_cycles(scene: Any, name: str) -> bool:
    """Cycles' add-on may be off."""
    return name in OVERRULED and hasattr(scene, "cycles") and not scene.equilux.is_property_set(name)


def in_force(scene: Any, name: str) -> Any:
    """A setting of `scene.equilux`, or what Cycles' settings come to in its units."""
    if not follows_cycles(scene, name):
        return getattr(scene.equilux, name)
    cycles = scene.cycles
    value = getattr(cycles, OVERRULED[name][0])
    if name == "noise" and value:
        automatic = max(1 / cycles.samples, 0.001)
        return (cycles.adaptive_threshold or automatic) * _NOISE_FOR_THRESHOLD
    if name == "viewport_samples":
        return value or MOST_SAMPLES
    return value > 0 if name == "regularise" else value


def _first_sample(cycles: Any) -> int:
    """Of a frame that is divided among machines. Blender 4.2 has the offset, and no switch for it."""
    return int(cycles.sample_offset) if getattr(cycles, "use_sample_subset", True) else 0


def samples_of(scene: Any, layer: Any) -> int:
    """For a render. A layer's own count goes before the scene's, whichever engine's that is."""
    samples: int = in_force(scene, "samples")
    rule = scene.cycles.use_layer_samples if hasattr(scene, "cycles") else "USE"
    if layer.samples and rule != "IGNORE":
        samples = min(layer.samples, samples) if rule == "BOUNDED" else layer.samples
    if follows_cycles(scene, "samples") and getattr(scene.cycles, "use_sample_subset", False):
        samples = max(min(samples - _first_sample(scene.cycles), scene.cycles.sample_subset_length), 1)
    return samples


def seed_of(scene: Any) -> int:
    """Frames with an animated seed, and the subsets of a frame's samples, each need noise of their own."""
    seed: int = in_force(scene, "seed")
    if not follows_cycles(scene, "seed"):
        return seed
    variation = (scene.frame_float if scene.cycles.use_animated_seed else 0, _first_sample(scene.cycles))
    return seed + (zlib.crc32(repr(variation).encode()) << 32 if any(variation) else 0)


def denoises(scene: Any, layer: Any) -> bool:
    """For a render."""
    is_spared = follows_cycles(scene, "denoise") and not layer.cycles.use_denoising
    return in_force(scene, "denoise") and not is_spared


def options_of_cycles(scene: Any) -> dict[str, object]:
    """Those that `scene.equilux` has no value for."""
    if not hasattr(scene, "cycles"):
        return {}
    cycles = scene.cycles
    return {
        "diffuse-bounces": cycles.diffuse_bounces,
        "glossy-bounces": cycles.glossy_bounces,
        "transmission-bounces": cycles.transmission_bounces,
        "transparent-bounces": cycles.transparent_max_bounces,
        "clamp-direct": cycles.sample_clamp_direct,
        "filter-glossy": cycles.blur_glossy if follows_cycles(scene, "regularise") else 0,
        "no-reflective-caustics": not cycles.caustics_reflective,
        "no-refractive-caustics": not cycles.caustics_refractive,
        "film-exposure": cycles.film_exposure,
        "filter": cycles.pixel_filter_type.replace("_", "-"),
        # Cycles' box is always one pixel wide.
        "filter-width": 1 if cycles.pixel_filter_type == "BOX" else cycles.filter_width,
    }
