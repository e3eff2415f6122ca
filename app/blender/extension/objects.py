"""Which rays see each object, and which lights reach it."""

from typing import Any

import bpy

from . import versions
from .linking import LINK_LIMIT, Links
from .materials import Material
from .notes import unmet
from .protocol import Json

_RAYS = {
    "camera_visible": "camera",
    "diffuse_visible": "diffuse",
    "glossy_visible": "glossy",
    "transmission_visible": "transmission",
}
_VISIBILITY = {name: f"visible_{ray}" for name, ray in _RAYS.items()} | {
    "scatter_visible": "visible_volume_scatter"
}


def _may_store_on_instances(source: Any, materials: tuple[Material, ...]) -> bool:
    """Whether its geometry nodes could make an attribute that those materials read of their instancer."""
    names = (name.partition(":") for material in materials for name in material.graph.properties)
    is_read = any(scope == "instancer" and name not in source for scope, _, name in names)
    return is_read and any(modifier.type == "NODES" for modifier in source.modifiers)


class ObjectRules:
    """It may keep what it finds, so it serves for one reading of the scene."""

    def __init__(self, depsgraph: Any) -> None:
        self._layer = depsgraph.view_layer
        objects = [one for one in depsgraph.ids if isinstance(one, bpy.types.Object)]
        self._lights = Links(objects, "receiver_collection")
        self._shadows = Links(objects, "blocker_collection")

    def _shared_fields(self, owners: list[Any]) -> dict[str, int]:
        """What objects and lamps have alike."""
        fields: dict[str, int] = {
            name: all(getattr(owner, flag) for owner in owners) for name, flag in _VISIBILITY.items()
        }
        if owners[-1].original.indirect_only_get(view_layer=self._layer) and not self._is_holdout(owners):
            fields["camera_visible"] = False
        return fields | {
            "light_link": self._lights.number_of(owners),
            "shadow_link": self._shadows.number_of(owners),
        }

    def _is_holdout(self, owners: list[Any]) -> bool:
        outermost = owners[-1].original
        return bool(outermost.is_holdout or outermost.holdout_get(view_layer=self._layer))

    def parameters_of(self, source: Any, parent: Any) -> dict[str, int]:
        """Those that it gives to all its materials."""
        owners = [source, parent] if parent else [source]
        return self._shared_fields(owners) | {
            "casts_shadow": all(owner.visible_shadow for owner in owners),
            "shadow_catcher": any(owner.is_shadow_catcher for owner in owners),
            "holdout": self._is_holdout(owners),
            "unlit_by": self._lights.left_out_of(owners),
            "unshadowed_for": self._shadows.left_out_of(owners),
        }

    def lamp_fields(self, source: Any, parent: Any) -> Json:
        return self._shared_fields([source, parent] if parent else [source])

    def notes_on(self, source: Any, materials: tuple[Material, ...], parameters: dict[str, int]) -> list[str]:
        return unmet(
            {
                f"its linking is left out, since {LINK_LIMIT} other collections link lights already": (
                    self._lights.is_past_limit(source) or self._shadows.is_past_limit(source)
                ),
                "its instances' own attributes are ignored before Blender 4.5, so nodes read them as zero": (
                    versions.INSTANCE_ATTRIBUTES_ARE_HIDDEN and _may_store_on_instances(source, materials)
                ),
                "its volume is not held out, and is lit and casts shadows whatever the linking": (
                    any("volume" in material.graph.roots for material in materials)
                    and any(parameters[name] for name in ("holdout", "unlit_by", "unshadowed_for"))
                ),
            }
        )

    def world_fields(self, world: Any) -> Json:
        seen_by = getattr(world, "cycles_visibility", None)
        if seen_by is None:
            return {}
        return {name: getattr(seen_by, ray) for name, ray in (_RAYS | {"scatter_visible": "scatter"}).items()}
