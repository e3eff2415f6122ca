"""The devices and their overrides. They belong to a machine and not to a file, so they are preferences."""

# Blender declares a property by annotating it with a call.
# mypy: disable-error-code="valid-type"

import time
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatProperty, IntProperty, StringProperty

from .child import RenderError, start_engine
from .protocol import Json

_SEARCH_SECONDS = 60

measured: dict[str, Json] = {}
"""What each device did in the latest render, by its id, as --report writes it."""

warnings: list[str] = []
"""What was amiss when the latest render found its devices, such as a GPU with no driver."""


def record_warnings(found: list[str]) -> list[str]:
    warnings[:] = found
    return found


def record(report: Json) -> list[str]:
    """Returns a line for each device that was lost."""
    devices = {device["id"]: device for device in report["devices"]}
    for gone in measured.keys() - devices.keys():
        measured.pop(gone, None)
    measured.update(devices)
    lost = [device for device in devices.values() if device["state"] in ("failed", "excluded")]
    return [f"{device['id']} ({device['name']}) is not used: {device['reason']}" for device in lost]


def _forget_devices(preferences: Any, _: Any) -> None:
    preferences.devices.clear()
    measured.clear()


class EquiluxDevice(bpy.types.PropertyGroup):
    """Its name is the engine's id for it."""

    label: StringProperty()
    exclusion: StringProperty()
    use: BoolProperty(name="Use", description="Render on this device", default=True)
    weight: FloatProperty(
        name="Weight",
        description="Its part of the work, against the others' weights",
        default=1,
        min=0,
        max=1e6,
    )
    work_group: IntProperty(
        name="Work Group", description="The size of its work-groups, or 0 for the tuned size", min=0, max=4096
    )


class EquiluxPreferences(bpy.types.AddonPreferences):
    bl_idname = __package__

    devices: CollectionProperty(type=EquiluxDevice)
    manual_ratio: BoolProperty(
        name="Manual Ratio", description="Divide the work by weights, and not by speed"
    )
    native: BoolProperty(
        name="Built-in CPU Only",
        description="Render on the CPU without OpenCL, which is slower but needs no driver or compiling",
        update=_forget_devices,
    )
    low_priority: BoolProperty(name="Low Priority", description="Keep the desktop usable while rendering")


def preferences() -> Any:
    return bpy.context.preferences.addons[__package__].preferences


def device_options() -> dict[str, str]:
    """By the command line's names, and as they are typed there."""
    own = preferences()
    usable = [device for device in own.devices if not device.exclusion]
    used = [device for device in usable if device.use]
    if usable and not used:
        raise RenderError("every device is switched off")
    options = {
        "devices": "native"
        if own.native
        else ",".join(one.name for one in used)
        if used != usable
        else "all",
        "low-priority": str(own.low_priority).lower(),
        "share": ",".join(f"{one.name}={one.weight}" for one in used if own.manual_ratio),
        "work-group": ",".join(f"{one.name}={one.work_group}" for one in used if one.work_group),
    }
    return {name: value for name, value in options.items() if value}


def _list_devices(found: list[Json]) -> None:
    """Keeps the overrides of those that were there before."""
    warnings.clear()  # the list now shows them
    devices = preferences().devices
    labels = {device["id"]: device["name"] for device in found}
    for index in reversed(range(len(devices))):
        if labels.get(devices[index].name) != devices[index].label:
            devices.remove(index)
    for source in found:
        device = devices.get(source["id"]) or devices.add()
        device.name, device.label, device.exclusion = source["id"], source["name"], source.get("reason", "")


class EQUILUX_OT_find_devices(bpy.types.Operator):
    """Ask the OpenCL drivers for their devices"""

    bl_idname = "equilux.find_devices"
    bl_label = "Find Devices"

    def _start(self) -> None:
        self._deadline = time.monotonic() + _SEARCH_SECONDS
        self._engine = start_engine()
        settings = {"devices": "native" if preferences().native else "all"}
        self._engine.send({"kind": "find_devices", "settings": settings})

    def _collect(self, seconds: float) -> str:
        try:
            if message := self._engine.receive(seconds):
                _list_devices(message.header["devices"])
                outcome = "FINISHED"
            elif time.monotonic() < self._deadline:
                return "PASS_THROUGH"
            else:
                raise RenderError("a driver does not answer")
        except RenderError as error:
            self.report({"ERROR"}, f"Equilux: {error}")
            outcome = "CANCELLED"
        self._engine.close()
        return outcome

    def execute(self, _: Any) -> set[str]:
        self._start()
        return {self._collect(_SEARCH_SECONDS + 1)}

    # From a button it does not wait, so that a hung driver cannot freeze the interface.
    def invoke(self, context: Any, _: Any) -> set[str]:
        self._start()
        self._timer = context.window_manager.event_timer_add(0.1, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, _: Any) -> set[str]:
        outcome = self._collect(0)
        if outcome != "PASS_THROUGH":
            context.window_manager.event_timer_remove(self._timer)
            for area in context.screen.areas:
                area.tag_redraw()
        return {outcome}


register, unregister = bpy.utils.register_classes_factory(
    (EquiluxDevice, EquiluxPreferences, EQUILUX_OT_find_devices)
)
