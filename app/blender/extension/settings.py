"""A scene's settings, and the engine's options that they stand for."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

_MOST_SAMPLES = 1 << 20


class EquiluxSceneSettings(bpy.types.PropertyGroup):
    samples: IntProperty(
        name="Samples", description="Samples for each pixel", default=256, min=1, max=_MOST_SAMPLES
    )
    time_limit: FloatProperty(
        name="Time Limit",
        description="Stop each frame after this much rendering, or 0 for no limit",
        subtype="TIME_ABSOLUTE",
        unit="TIME_ABSOLUTE",
        min=0,
        max=1e9,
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
        max=_MOST_SAMPLES,
    )
    viewport_denoise: BoolProperty(
        name="Denoise", description="Filter a viewport once it has all its samples"
    )
    seed: IntProperty(name="Seed", description="Another seed gives other noise", min=0)
    exact: BoolProperty(name="Exact", description="The same pixels on every kind of device, more slowly")
    max_bounces: IntProperty(name="Max Bounces", description="The longest path", default=12, min=0, max=1023)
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


def render_options(scene: Any, size: tuple[int, int], *, viewport: bool) -> dict[str, str]:
    """By the command line's names, and as they are typed there."""
    own, transparent = scene.equilux, scene.render.film_transparent
    options = {
        "size": f"{size[0]}x{size[1]}",
        "spp": own.viewport_samples if viewport else own.samples,
        "denoise": own.viewport_denoise if viewport else own.denoise,
        "seed": own.seed,
        "exact": own.exact,
        "bvh": "usual" if viewport else own.bvh,
        # Cycles does not count the first surface, whose direct light it always takes.
        "max-depth": own.max_bounces + 1,
        "clamp": own.clamp,
        "regularise": own.regularise,
        "transparent": transparent,
        "transparent-glass": transparent and own.transparent_glass,
    }
    if not viewport and own.time_limit > 0:
        options["time"] = max(own.time_limit, 0.001)
    if not viewport and own.noise > 0:
        options |= {"noise": max(own.noise, 1e-4), "exposure": scene.view_settings.exposure}
    return {name: str(value).lower() for name, value in options.items()}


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
