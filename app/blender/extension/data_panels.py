"""The panels of view layers, worlds, objects, lamps and cameras."""

from typing import Any

import bpy

from .panel_base import Panel

_PANORAMAS = {
    "EQUIRECTANGULAR": ["latitude_min", "latitude_max", "longitude_min", "longitude_max"],
    "FISHEYE_EQUIDISTANT": ["fisheye_fov"],
    "FISHEYE_EQUISOLID": ["fisheye_lens", "fisheye_fov"],
    "FISHEYE_LENS_POLYNOMIAL": ["fisheye_fov", *(f"fisheye_polynomial_k{power}" for power in range(5))],
    "CENTRAL_CYLINDRICAL": [
        *(f"central_cylindrical_range_{axis}_{end}" for axis in "uv" for end in ("min", "max")),
        "central_cylindrical_radius",
    ],
}


def _switches(*passes: str) -> list[str]:
    return [f"use_pass_{name}" for name in passes]


class EQUILUX_PT_passes(Panel, bpy.types.Panel):
    bl_label = "Passes"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        cycles = getattr(layer, "cycles", None)
        data = _switches("z", "mist", "position", "normal", "vector", "uv", "object_index", "material_index")
        self.group(layer, *data, "pass_alpha_threshold", heading="Data")
        self.group(cycles, "denoising_store_passes")
        self.group(layer.equilux, *_switches("albedo", "samples"))
        kinds, parts = ("diffuse", "glossy", "transmission"), ("direct", "indirect", "color")
        self.group(
            layer, *_switches(*(f"{kind}_{part}" for kind in kinds for part in parts)), heading="Light"
        )
        self.group(cycles, *_switches("volume_direct", "volume_indirect", "shadow_catcher"))
        self.group(layer, *_switches("emit", "environment", "ambient_occlusion"))
        self.group(layer.equilux, *_switches("emitted", "direct", "indirect"))
        mattes = _switches("cryptomatte_object", "cryptomatte_material", "cryptomatte_asset")
        self.group(layer, *mattes, "pass_cryptomatte_depth", heading="Cryptomatte")


class EQUILUX_PT_named_passes(Panel, bpy.types.Panel):
    bl_label = "AOVs and Light Groups"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        lists = {"aov": ("Shader AOV", "VIEWLAYER_UL_aov"), "lightgroup": ("Light Groups", "UI_UL_list")}
        for kind, (heading, style) in lists.items():
            self.layout.label(text=heading)
            row = self.layout.row()
            row.template_list(style, f"{kind}s", layer, f"{kind}s", layer, f"active_{kind}_index", rows=2)
            buttons = row.column(align=True)
            for action in ("add", "remove"):
                buttons.operator(f"scene.view_layer_{action}_{kind}", icon=action.upper(), text="")


class EQUILUX_PT_layer(Panel, bpy.types.Panel):
    bl_label = "Filter and Override"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        included = ("use_sky", "use_solid", "use_strand", "use_volumes", "use_motion_blur")
        self.group(layer, *included, heading="Include")
        self.group(getattr(layer, "cycles", None), "use_denoising")
        self.group(layer, "material_override", "world_override", "samples", heading="Override")


class EQUILUX_PT_world(Panel, bpy.types.Panel):
    bl_label = "Settings"
    bl_context = "world"

    @staticmethod
    def applies(context: Any) -> object:
        return context.world

    def draw(self, context: Any) -> None:
        world, rays = context.world, ("camera", "diffuse", "glossy", "transmission", "scatter")
        self.group(getattr(world, "cycles_visibility", None), *rays, heading="Ray Visibility")
        self.group(world.mist_settings, "start", "depth", "falloff", heading="Mist Pass")
        self.layout.prop_search(world, "lightgroup", context.view_layer, "lightgroups")


class EQUILUX_PT_visibility(Panel, bpy.types.Panel):
    bl_label = "Ray Visibility"
    bl_context = "object"

    @staticmethod
    def applies(context: Any) -> object:
        return context.object and context.object.type != "CAMERA"

    def draw(self, context: Any) -> None:
        source = context.object
        self.group(source, *(f"visible_{ray}" for ray in ("camera", "diffuse", "glossy", "transmission")))
        if source.type == "LIGHT":
            self.group(source, "visible_volume_scatter")
        else:
            self.group(source, "visible_shadow", "is_shadow_catcher")
        self.layout.prop_search(source, "lightgroup", context.view_layer, "lightgroups")


class EQUILUX_PT_object_motion_blur(Panel, bpy.types.Panel):
    bl_label = "Motion Blur"
    bl_context = "object"

    @staticmethod
    def applies(context: Any) -> object:
        is_blurred = context.scene.render.use_motion_blur and hasattr(context.object, "cycles")
        return is_blurred and context.object.type != "LIGHT"

    def draw(self, context: Any) -> None:
        self.group(context.object.cycles, "use_motion_blur", "motion_steps", "use_deform_motion")


class EQUILUX_PT_lamp(Panel, bpy.types.Panel):
    bl_label = "Light"
    bl_context = "data"

    @staticmethod
    def applies(context: Any) -> object:
        return context.light

    def draw(self, context: Any) -> None:
        light = context.light
        self.layout.row().prop(light, "type", expand=True)
        names = ["color", "energy", "exposure", "normalize", "use_temperature"]
        names += ["temperature"] if getattr(light, "use_temperature", False) else []
        names += {
            "POINT": ["use_soft_falloff", "shadow_soft_size"],
            "SPOT": ["use_soft_falloff", "shadow_soft_size", "spot_size", "spot_blend", "show_cone"],
            "SUN": ["angle"],
            "AREA": ["shape", "size"],
        }[light.type]
        names += ["size_y"] if light.type == "AREA" and light.shape in ("RECTANGLE", "ELLIPSE") else []
        names += ["spread"] if light.type == "AREA" else []
        self.group(light, *(name for name in names if hasattr(light, name)))
        self.layout.prop(light, "use_shadow", text="Cast Shadow")
        self.group(getattr(light, "cycles", None), "max_bounces")


class EQUILUX_PT_panorama(Panel, bpy.types.Panel):
    bl_label = "Panorama"
    bl_context = "data"

    @staticmethod
    def applies(context: Any) -> object:
        return context.camera and context.camera.type == "PANO"

    def draw(self, context: Any) -> None:
        self.group(context.camera, "panorama_type", *_PANORAMAS.get(context.camera.panorama_type, ()))


PANELS = (
    EQUILUX_PT_passes,
    EQUILUX_PT_named_passes,
    EQUILUX_PT_layer,
    EQUILUX_PT_world,
    EQUILUX_PT_visibility,
    EQUILUX_PT_object_motion_blur,
    EQUILUX_PT_lamp,
    EQUILUX_PT_panorama,
)
