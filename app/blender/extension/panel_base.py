"""What all the panels share."""

import textwrap
from typing import Any

ENGINE = "EQUILUX"
_CHARACTER_WIDTH = 7


def draw_text(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """A label does not wrap by itself."""
    characters = int(context.region.width / context.preferences.view.ui_scale / _CHARACTER_WIDTH) - 8
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, max(characters, 20))):
        column.label(text=line, icon="BLANK1" if number and icon != "NONE" else icon, translate=False)


class Panel:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == ENGINE and cls.applies(context))

    @staticmethod
    def applies(context: Any) -> Any:
        return True

    def group(self, owner: Any, *names: str, heading: str = "") -> None:
        """The owner is None if it is Cycles', and that add-on is off."""
        if owner is None:
            return
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        if heading:
            self.layout.label(text=heading)
        column = self.layout.column()
        for name in names:
            column.prop(owner, name)
