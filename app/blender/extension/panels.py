"""The panels of the Render properties, and the registering of all the panels."""

from typing import Any

import bpy

from . import data_panels, devices, note_panels
from .overrules import EQUILUX_OT_toggle_overrule, draw_setting
from .panel_base import ENGINE, Panel, draw_text

# Besides those that Blender offers to every engine, these are EEVEE's, whose controls mean the same here.
_BORROWED = {
    "DATA_PT_camera_dof", "DATA_PT_camera_dof_aperture", "EEVEE_MATERIAL_PT_context_material",
    "EEVEE_MATERIAL_PT_surface", "EEVEE_MATERIAL_PT_volume", "EEVEE_MATERIAL_PT_displacement",
    "EEVEE_WORLD_PT_surface", "EEVEE_WORLD_PT_volume",
}  # fmt: skip
_REPLACED = {"DATA_PT_light", "DATA_PT_area", "DATA_PT_spot", "DATA_PT_preview", "NODE_DATA_PT_light"}


class _SettingsPanel(Panel):
    def shared(self, scene: Any, *names: str, heading: str = "") -> None:
        """Settings that both engines have."""
        self.group(scene, heading=heading)
        for name in names:
            draw_setting(self.layout, scene, name)


class EQUILUX_PT_sampling(_SettingsPanel, bpy.types.Panel):
    bl_label = "Sampling"

    def draw(self, context: Any) -> None:
        scene = context.scene
        self.shared(scene, "samples", "time_limit", "noise", "denoise", heading="Render")
        if any(layer.samples for layer in scene.view_layers):
            self.group(getattr(scene, "cycles", None), "use_layer_samples")
        self.group(scene.equilux, "bvh")
        self.shared(scene, "viewport_samples", "viewport_denoise", heading="Viewport")
        self.group(scene.render, "preview_pixel_size")
        self.shared(scene, "seed", heading="Both")
        self.group(scene.equilux, "exact")


class EQUILUX_PT_light_paths(_SettingsPanel, bpy.types.Panel):
    bl_label = "Light Paths"

    def draw(self, context: Any) -> None:
        scene, cycles = context.scene, getattr(context.scene, "cycles", None)
        self.shared(scene, "max_bounces")
        kinds = ("diffuse", "glossy", "transmission", "volume", "transparent_max")
        self.group(cycles, *(f"{kind}_bounces" for kind in kinds))
        self.group(cycles, "sample_clamp_direct")
        self.shared(scene, "clamp", "regularise")
        self.group(cycles, "caustics_reflective", "caustics_refractive")


class EQUILUX_PT_motion_blur(Panel, bpy.types.Panel):
    bl_label = "Motion Blur"

    def draw(self, context: Any) -> None:
        self.group(context.scene.render, "use_motion_blur", "motion_blur_position", "motion_blur_shutter")


class EQUILUX_PT_film(_SettingsPanel, bpy.types.Panel):
    bl_label = "Film"

    def draw(self, context: Any) -> None:
        scene = context.scene
        if cycles := getattr(scene, "cycles", None):
            width = [] if cycles.pixel_filter_type == "BOX" else ["filter_width"]
            self.group(cycles, "film_exposure", "pixel_filter_type", *width)
        self.group(scene.render, "film_transparent")
        if scene.render.film_transparent:
            self.shared(scene, "transparent_glass")


class EQUILUX_PT_devices(Panel, bpy.types.Panel):
    bl_label = "Devices"

    def draw(self, context: Any) -> None:
        own, measured = devices.preferences(), dict(devices.measured)
        for name in ("manual_ratio", "low_priority", "native"):
            self.layout.prop(own, name)
        for warning in list(devices.warnings):
            if not any(device.exclusion and device.exclusion in warning for device in own.devices):
                draw_text(self.layout.box(), context, warning, "ERROR")
        for device in own.devices:
            box = self.layout.box()
            box.enabled = not device.exclusion
            box.prop(device, "use", text=f"{device.name}: {device.label}", translate=False)
            if device.exclusion:
                draw_text(box, context, device.exclusion, "ERROR")
                continue
            self._draw_measurement(box, context, measured.pop(device.name, None))
            box.prop(device, "work_group")
            if own.manual_ratio:
                box.prop(device, "weight")
        # A render may come before any search.
        for name, report in measured.items():
            box = self.layout.box()
            box.label(text=f"{name}: {report['name']}", translate=False)
            self._draw_measurement(box, context, report)
        self.layout.operator("equilux.find_devices", icon="FILE_REFRESH")

    @staticmethod
    def _draw_measurement(box: Any, context: Any, report: Any) -> None:
        if report is None:
            box.label(text="Not measured yet")
            return
        rate, share = report["samples_per_second"] / 1e6, report["share"]
        box.progress(factor=share, text=f"{share:.1%} of the work")
        draw_text(box, context, f"{rate:.2f} Msamples/s, in groups of {report['work_group']}")
        if "reason" in report:
            draw_text(box, context, report["reason"], "INFO")


PANELS = (
    *note_panels.PANELS,
    EQUILUX_PT_sampling,
    EQUILUX_PT_devices,
    EQUILUX_PT_light_paths,
    EQUILUX_PT_motion_blur,
    EQUILUX_PT_film,
    *data_panels.PANELS,
)


def _shared_panels() -> list[Any]:
    return [
        panel
        for panel in bpy.types.Panel.__subclasses__()
        if panel.__name__ in _BORROWED
        or ("BLENDER_RENDER" in getattr(panel, "COMPAT_ENGINES", ()) and panel.__name__ not in _REPLACED)
    ]


def register() -> None:
    bpy.utils.register_class(EQUILUX_OT_toggle_overrule)
    for panel in PANELS:
        bpy.utils.register_class(panel)
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.add(ENGINE)


def unregister() -> None:
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.discard(ENGINE)
    for panel in reversed(PANELS):
        bpy.utils.unregister_class(panel)
    bpy.utils.unregister_class(EQUILUX_OT_toggle_overrule)
