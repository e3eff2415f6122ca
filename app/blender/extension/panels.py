"""The panels of the Properties editor."""

import textwrap
from typing import Any

import bpy

from . import devices, notes

_ENGINE = "EQUILUX"
_CHARACTER_WIDTH = 7
# Besides those that Blender offers to every engine, these are EEVEE's, whose controls mean the same here.
_BORROWED = {
    "DATA_PT_camera_dof", "DATA_PT_camera_dof_aperture", "EEVEE_MATERIAL_PT_context_material",
    "EEVEE_MATERIAL_PT_surface", "EEVEE_MATERIAL_PT_volume", "EEVEE_MATERIAL_PT_displacement",
    "EEVEE_WORLD_PT_surface", "EEVEE_WORLD_PT_volume",
}  # fmt: skip
_REPLACED = {"DATA_PT_light", "DATA_PT_area", "DATA_PT_spot", "DATA_PT_preview", "NODE_DATA_PT_light"}


def _draw_text(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """A label does not wrap by itself."""
    characters = int(context.region.width / context.preferences.view.ui_scale / _CHARACTER_WIDTH) - 8
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(characters, 20))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


class _Panel:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == _ENGINE and cls.applies(context))

    @staticmethod
    def applies(context: Any) -> object:
        return True

    def group(self, owner: Any, *names: str, heading: str = "") -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if heading:
            self.layout.label(text=heading)
        column = self.layout.column()
        for name in names:
            column.prop(owner, name)


class EQUILUX_PT_sampling(_Panel, bpy.types.Panel):
    bl_label = "Sampling"

    def draw(self, context: Any) -> None:
        own = context.scene.equilux
        self.group(own, "samples", "time_limit", "noise", "denoise", "bvh", heading="Render")
        self.group(own, "viewport_samples", "viewport_denoise", heading="Viewport")
        self.group(context.scene.render, "preview_pixel_size")
        self.group(own, "seed", "exact", heading="Both")


class EQUILUX_PT_light_paths(_Panel, bpy.types.Panel):
    bl_label = "Light Paths"

    def draw(self, context: Any) -> None:
        self.group(context.scene.equilux, "max_bounces", "clamp", "regularise")
        if hasattr(context.scene, "cycles"):  # its add-on may be off
            self.group(context.scene.cycles, "volume_bounces")


class EQUILUX_PT_motion_blur(_Panel, bpy.types.Panel):
    bl_label = "Motion Blur"

    def draw(self, context: Any) -> None:
        self.group(context.scene.render, "use_motion_blur", "motion_blur_position", "motion_blur_shutter")


class EQUILUX_PT_film(_Panel, bpy.types.Panel):
    bl_label = "Film"

    def draw(self, context: Any) -> None:
        self.group(context.scene.render, "film_transparent")
        if context.scene.render.film_transparent:
            self.group(context.scene.equilux, "transparent_glass")


class EQUILUX_PT_devices(_Panel, bpy.types.Panel):
    bl_label = "Devices"

    def draw(self, context: Any) -> None:
        own, measured = devices.preferences(), dict(devices.measured)
        for name in ("manual_ratio", "low_priority", "native"):
            self.layout.prop(own, name)
        for warning in list(devices.warnings):
            if not any(device.exclusion and device.exclusion in warning for device in own.devices):
                _draw_text(self.layout.box(), context, warning, "ERROR")
        for device in own.devices:
            box = self.layout.box()
            box.enabled = not device.exclusion
            box.prop(device, "use", text=f"{device.name}: {device.label}", translate=False)
            if device.exclusion:
                _draw_text(box, context, device.exclusion, "ERROR")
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
        _draw_text(box, context, f"{rate:.2f} Msamples/s, in groups of {report['work_group']}")
        if "reason" in report:
            _draw_text(box, context, report["reason"], "INFO")


class EQUILUX_PT_notes(_Panel, bpy.types.Panel):
    bl_label = "Not Carried Over"

    @staticmethod
    def applies(context: Any) -> object:
        return notes.latest.by_subject

    def draw(self, context: Any) -> None:
        for subject, texts in list(notes.latest.by_subject.items()):
            self.layout.label(text=subject, translate=False)
            for text in texts:
                _draw_text(self.layout, context, text, "DOT")


class EQUILUX_PT_material_notes(_Panel, bpy.types.Panel):
    bl_label = "Not Carried Over"
    bl_context = "material"

    @staticmethod
    def applies(context: Any) -> Any:
        return context.material and notes.latest.by_subject.get(f"Material '{context.material.name_full}'")

    def draw(self, context: Any) -> None:
        for text in self.applies(context) or ():
            _draw_text(self.layout, context, text, "DOT")


class EQUILUX_PT_passes(_Panel, bpy.types.Panel):
    bl_label = "Passes"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        self.group(layer, "use_pass_z", "use_pass_position", "use_pass_normal", heading="Data")
        self.group(layer.equilux, "use_pass_albedo", "use_pass_samples")
        self.group(layer.equilux, "use_pass_emitted", "use_pass_direct", "use_pass_indirect", heading="Light")
        self.group(
            layer, "use_pass_cryptomatte_object", "use_pass_cryptomatte_material", heading="Cryptomatte"
        )
        self.group(layer, "material_override", heading="Override")


class EQUILUX_PT_visibility(_Panel, bpy.types.Panel):
    bl_label = "Ray Visibility"
    bl_context = "object"

    @staticmethod
    def applies(context: Any) -> object:
        return context.object and context.object.type not in ("LIGHT", "CAMERA")

    def draw(self, context: Any) -> None:
        rays = ("camera", "diffuse", "glossy", "transmission", "shadow")
        self.group(context.object, *(f"visible_{ray}" for ray in rays), "is_shadow_catcher")


class EQUILUX_PT_object_motion_blur(_Panel, bpy.types.Panel):
    bl_label = "Motion Blur"
    bl_context = "object"

    @staticmethod
    def applies(context: Any) -> object:
        is_blurred = context.scene.render.use_motion_blur and hasattr(context.object, "cycles")
        return is_blurred and context.object.type != "LIGHT"

    def draw(self, context: Any) -> None:
        self.group(context.object.cycles, "use_motion_blur", "motion_steps", "use_deform_motion")


class EQUILUX_PT_lamp(_Panel, bpy.types.Panel):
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
            "POINT": ["shadow_soft_size"],
            "SPOT": ["shadow_soft_size", "spot_size", "spot_blend", "show_cone"],
            "SUN": ["angle"],
            "AREA": ["shape", "size"],
        }[light.type]
        names += ["size_y"] if light.type == "AREA" and light.shape in ("RECTANGLE", "ELLIPSE") else []
        self.group(light, *(name for name in names if hasattr(light, name)))


PANELS = (
    EQUILUX_PT_sampling,
    EQUILUX_PT_devices,
    EQUILUX_PT_light_paths,
    EQUILUX_PT_motion_blur,
    EQUILUX_PT_film,
    EQUILUX_PT_notes,
    EQUILUX_PT_material_notes,
    EQUILUX_PT_passes,
    EQUILUX_PT_visibility,
    EQUILUX_PT_object_motion_blur,
    EQUILUX_PT_lamp,
)


def _shared_panels() -> list[Any]:
    return [
        panel
        for panel in bpy.types.Panel.__subclasses__()
        if panel.__name__ in _BORROWED
        or ("BLENDER_RENDER" in getattr(panel, "COMPAT_ENGINES", ()) and panel.__name__ not in _REPLACED)
    ]


def register() -> None:
    for panel in PANELS:
        bpy.utils.register_class(panel)
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.add(_ENGINE)


def unregister() -> None:
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.discard(_ENGINE)
    for panel in reversed(PANELS):
        bpy.utils.unregister_class(panel)
