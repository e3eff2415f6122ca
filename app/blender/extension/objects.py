"""Which rays see each object, and which lights reach it."""

from typing import Any

from .materials import Material
from .notes import unmet
from .protocol import Json

_VISIBILITY = {
    "camera_visible": "visible_camera",
    "casts_shadow": "visible_shadow",
    "diffuse_visible": "visible_diffuse",
    "glossy_visible": "visible_glossy",
    "transmission_visible": "visible_transmission",
}


class ObjectRules:
    """It may keep what it finds, so it serves for one reading of the scene."""

    def __init__(self, depsgraph: Any) -> None:
        self._layer = depsgraph.view_layer

    def parameters_of(self, source: Any, parent: Any) -> dict[str, int]:
        """Those that it gives to all its materials."""
        owners = [source, parent] if parent else [source]
        seen = {name: all(getattr(owner, flag) for owner in owners) for name, flag in _VISIBILITY.items()}
        return {**seen, "shadow_catcher": any(owner.is_shadow_catcher for owner in owners)}

    def lamp_fields(self, source: Any, parent: Any) -> Json:
        return {}

    def scene_fields(self) -> Json:
        """Once every object and lamp has been asked about."""
        return {}

    def notes_on(self, source: Any, materials: tuple[Material, ...], parameters: dict[str, int]) -> list[str]:
        glows = any(material.glows for material in materials)
        linking = source.light_linking
        return unmet(
            {
                "a holdout is rendered as an ordinary object": source.is_holdout or source.holdout_get(),
                "light linking is left out": linking.receiver_collection or linking.blocker_collection,
                "rays that a volume has scattered still see it": not source.visible_volume_scatter,
                "its light reaches even the bounces that do not see it": (
                    glows and not (parameters["diffuse_visible"] and parameters["glossy_visible"])
                ),
            }
        )

    def world_fields(self, world: Any) -> Json:
        return {}
