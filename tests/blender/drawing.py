"""Draws panels into a stand-in, since Blender makes no real layout in the background."""

from typing import Any
from unittest import mock

import bpy


class Drawing:
    """What the panels show. One that names a property or an operator that does not exist raises an error."""

    def __init__(self, *panels: Any, **members: Any) -> None:
        """`members` are the context's."""
        self.properties: list[tuple[Any, str]] = []
        self.labels: list[str] = []
        layout = self.layout = mock.Mock()
        for part in (layout.column, layout.row, layout.box):
            part.return_value = layout
        layout.panel.return_value = (layout, layout)
        layout.prop.side_effect = layout.prop_search.side_effect = self._add_property
        layout.label.side_effect = lambda text, **_: self.labels.append(text)
        layout.operator.side_effect = self._add_operator
        context = mock.Mock(engine="EQUILUX", region=mock.Mock(width=4000), **members)
        for name in ("scene", "view_layer", "preferences"):
            setattr(context, name, getattr(bpy.context, name))
        for panel in panels:
            if not (panel.is_registered and panel.poll(context)):
                raise AssertionError(f"{panel.__name__} is not shown")
            bases = tuple(base for base in panel.__bases__ if base is not bpy.types.Panel)
            own = {name: value for name, value in vars(panel).items() if name[:2] not in ("bl", "__")}
            type("Stand", bases, own | {"layout": layout})().draw(context)

    def _add_property(self, owner: Any, name: str, *_: Any, **__: Any) -> None:
        self.properties.append((owner, owner.bl_rna.properties[name].identifier))

    @staticmethod
    def _add_operator(name: str, **_: Any) -> Any:
        group, operator = name.split(".")
        return mock.Mock(spec_set=getattr(getattr(bpy.ops, group), operator).get_rna_type().properties.keys())

    def names_of(self, owner: Any) -> set[str]:
        return {name for one, name in self.properties if one == owner}
