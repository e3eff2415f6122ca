"""A scene's settings, and the engine's options that they stand for."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from .cycles_settings import (
    MOST_SAMPLES,
    denoises,
    in_force,
    options_of_cycles,
    samples_of,
    seed_of,
)

TONEMAPS = {"Standard": "standard", "Filmic": "filmic", "AgX": "agx", "Khronos PBR Neutral": "neutral"}
_MOST_BOUNCES = 1023
_LONGEST_SECONDS = 1e9


class EquiluxSceneSettings(bpy.types.PropertyGroup):
    """One that Cycles has too counts only once it is set, or while Cycles' add-on is off."""

    samples: IntProperty(
        name="Samples", description="Samples for each pixel", default=256, min=1, max=MOST_SAMPLES
    )
    time_limit: FloatProperty(
        name="Time Limit",
        description="Stop each frame after this much rendering, or 0 for no limit",
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        min=0,
        max=_LONGEST_SECONDS,
    )
    noise: FloatProperty(
        name="Noise Threshold",
        description="Stop each part of the picture when it is this clean, or 0 to take every sample",
        min=0,
        max=1,
        precision=4,
        step=0.1,
    )
    denoise: BoolProperty(name="Denoise", description="Filter the noise with Open Image Denoise")
    viewport_samples: IntProperty(
        name="Samples",
        description="Samples for each pixel of a viewport",
        default=64,
        min=1,
        max=MOST_SAMPLES,
    )
    viewport_denoise: BoolProperty(name="Denoise", description="Filter the noise of a viewport")
    seed: IntProperty(name="Seed", description="Another seed gives other noise", min=0)
    exact: BoolProperty(name="Exact", description="The same pixels on every kind of device, more slowly")
    max_bounces: IntProperty(
        name="Max Bounces", description="The longest path", default=12, min=0, max=_MOST_BOUNCES
    )
    clamp: FloatProperty(
        name="Clamp Indirect",
        description="The most that indirect light may add to a sample, or 0 for no limit",
        min=0,
        max=1e9,
    )
    regularise: BoolProperty(
        name="Filter Glossy", description="Roughen surfaces after a diffuse bounce, for fewer fireflies"
    )
    transparent_glass: BoolProperty(
        name="Transparent Glass", description="The transparent background shows through glass too"
    )
    bvh: EnumProperty(
        name="BVH",
        description="How long to spend on the tree that rays search. The picture is the same",
        items=[
            ("QUICK", "Quick", "Start soonest"),
            ("USUAL", "Usual", "Trace faster"),
            ("THOROUGH", "Thorough", "Split long, thin triangles too, which suits long renders of buildings"),
        ],
        default="USUAL",
    )


def first_layer(scene: Any) -> Any:
    return next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])


def look_of(scene: Any) -> dict[str, str]:
    view = scene.view_settings
    return {"exposure": f"{view.exposure:.6g}", "tonemap": TONEMAPS.get(view.view_transform, "standard")}


def _final_options(scene: Any, layer: Any) -> dict[str, object]:
    options = {"spp": samples_of(scene, layer), "denoise": denoises(scene, layer), "bvh": scene.equilux.bvh}
    if (seconds := in_force(scene, "time_limit")) > 0:
        options["time"] = min(max(seconds, 0.001), _LONGEST_SECONDS)
    if (noise := in_force(scene, "noise")) > 0:
        options |= {"noise": max(noise, 1e-4), **look_of(scene)}  # it is measured in the displayed picture
    return options


def _viewport_options(scene: Any) -> dict[str, object]:
    return {
        "spp": in_force(scene, "viewport_samples"),
        "denoise": in_force(scene, "viewport_denoise"),
        "bvh": "usual",
    }


def _as_typed(value: object) -> str:
    """Blender's single precision puts a width of 0.01 just below that limit."""
    return f"{value:.7g}" if isinstance(value, float) else str(value).lower()


def render_options(scene: Any, size: tuple[int, int], *, viewport: bool, layer: Any = None) -> dict[str, str]:
    """By the command line's names, and as they are typed there. `layer` is the first unless given."""
    own, transparent = scene.equilux, scene.render.film_transparent
    options = {
        "size": f"{size[0]}x{size[1]}",
        **(_viewport_options(scene) if viewport else _final_options(scene, layer or first_layer(scene))),
        "seed": seed_of(scene),
        "exact": own.exact,
        # Cycles does not count the first surface, whose direct light it always takes.
        "max-depth": min(in_force(scene, "max_bounces"), _MOST_BOUNCES) + 1,
        "clamp": in_force(scene, "clamp"),
        "regularise": own.regularise,
        "transparent": transparent,
        "transparent-glass": transparent and in_force(scene, "transparent_glass"),
        **options_of_cycles(scene),
    }
    return {name: _as_typed(value) for name, value in options.items()}


def _pass_switch(name: str, description: str) -> Any:
    def update_compositor(_: Any, context: Any) -> None:
        context.view_layer.update_render_passes()

    return BoolProperty(name=name, description=description, update=update_compositor)


class EquiluxLayerSettings(bpy.types.PropertyGroup):
    use_pass_albedo: _pass_switch("Albedo", "The base colour")
    use_pass_emitted: _pass_switch("Emitted", "Emitters and the background, as they are seen")
    use_pass_direct: _pass_switch("Direct", "Light that has bounced once")
    use_pass_indirect: _pass_switch("Indirect", "Light that has bounced more than once")
    use_pass_samples: _pass_switch("Samples", "How many samples each pixel has")


def register() -> None:
    bpy.utils.register_class(EquiluxSceneSettings)
    bpy.utils.register_class(EquiluxLayerSettings)
    bpy.types.Scene.equilux = PointerProperty(type=EquiluxSceneSettings)
    bpy.types.ViewLayer.equilux = PointerProperty(type=EquiluxLayerSettings)


def unregister() -> None:
    del bpy.types.Scene.equilux, bpy.types.ViewLayer.equilux
    bpy.utils.unregister_class(EquiluxLayerSettings)
    bpy.utils.unregister_class(EquiluxSceneSettings)
