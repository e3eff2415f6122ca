"""Light groups and shader AOVs, which the engine renders apart from the picture."""

from typing import Any

import bpy

from .passes import Pass
from .protocol import Json
from .snapshot import Lamp
from .worlds import world_of


def named_passes(layer: Any) -> list[Pass]:
    aovs = [
        Pass(aov.name, "", "RGBA", (f"aov_{aov.name}",))
        if aov.type == "COLOR"
        else Pass(aov.name, "", "X", (f"aov_{aov.name}",), lambda _, values: values[..., 0])
        for aov in layer.aovs
        if aov.is_valid
    ]
    groups = [Pass(f"Combined_{one.name}", "", "RGB", (f"group_{one.name}",)) for one in layer.lightgroups]
    return aovs + groups


def light_groups(depsgraph: Any, lamps: list[Lamp]) -> Json:
    """An instance that is in no group of its own is in its instancer's."""
    members: dict[str, set[str]] = {group.name: set() for group in depsgraph.view_layer_eval.lightgroups}
    for source in bpy.data.objects if members else ():
        members.get(source.lightgroup, set()).add(source.name_full)
    for instance in depsgraph.object_instances if members else ():
        if instance.parent and not instance.object.lightgroup:
            members.get(instance.parent.lightgroup, set()).add(instance.object.name_full)
    world = world_of(depsgraph)
    return {
        group: {
            "objects": sorted(names),
            "lamps": [number for number, lamp in enumerate(lamps) if lamp.name in names],
            "world": bool(world and world.lightgroup == group),
        }
        for group, names in members.items()
    }
