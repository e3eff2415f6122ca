"""Equilux as a render engine for Blender."""

from . import devices, panels, render_engine, settings

_MODULES = (settings, devices, render_engine, panels)


def register() -> None:
    for module in _MODULES:
        module.register()


def unregister() -> None:
    for module in reversed(_MODULES):
        module.unregister()
