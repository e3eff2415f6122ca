"""Draws a setting that both engines have, with the button that sets or clears Equilux's overrule."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

from typing import Any, ClassVar

import bpy
from bpy.props import EnumProperty

from .cycles_settings import OVERRULED, follows_cycles, in_force


class EQUILUX_OT_toggle_overrule(bpy.types.Operator):
    bl_idname = "equilux.toggle_overrule"
    bl_label = "Overrule"
    bl_description = "Give Equilux a value of its own for this setting, or follow Cycles' again"
    bl_options: ClassVar[set[str]] = {"UNDO", "INTERNAL"}

    setting: EnumProperty(items=[(name, name, "") for name in OVERRULED])

    def execute(self, context: Any) -> set[str]:
        scene = context.scene
        if follows_cycles(scene, self.setting):
            setattr(scene.equilux, self.setting, in_force(scene, self.setting))
        else:
            scene.equilux.property_unset(self.setting)
        scene.update_tag()  # for the viewports, which hear nothing of a property that is unset
        return {"FINISHED"}


def draw_setting(layout: Any, scene: Any, name: str) -> None:
    """Cycles' value is dimmed while it is overruled, and Equilux's is shown only then."""
    own = scene.equilux
    if not hasattr(scene, "cycles"):  # its add-on is off
        layout.prop(own, name)
        return
    is_overruled, label = not follows_cycles(scene, name), own.bl_rna.properties[name].name
    row = layout.row(align=True)
    values = row.column(align=True)
    theirs = values.column(align=True)
    theirs.active = not is_overruled
    first, *others = OVERRULED[name]
    theirs.prop(scene.cycles, first, text=label)
    for other in others:
        theirs.prop(scene.cycles, other)
    if is_overruled:
        values.prop(own, name, text="For Equilux")
    button = row.operator("equilux.toggle_overrule", text="", icon="DECORATE_OVERRIDE", depress=is_overruled)
    button.setting = name
