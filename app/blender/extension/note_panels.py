"""The panels that list what was not carried over."""

from typing import Any

import bpy

from . import notes
from .panel_base import Panel, draw_text

_MOST_SUBJECTS = 12


def _icon_of(text: str) -> str:
    return "DOT" if isinstance(text, notes.Minor) else "ERROR"


def _draw_grouped(layout: Any, context: Any, *, minor: bool) -> None:
    for text, subjects in notes.latest.by_text(minor=minor).items():
        draw_text(layout, context, f"{notes.naming(subjects, _MOST_SUBJECTS)}: {text}", _icon_of(text))


class EQUILUX_PT_notes(Panel, bpy.types.Panel):
    bl_label = "Not Carried Over"

    @staticmethod
    def applies(context: Any) -> object:
        return notes.latest.by_subject

    def draw(self, context: Any) -> None:
        _draw_grouped(self.layout, context, minor=False)
        if count := len(notes.latest.by_text(minor=True)):
            header, body = self.layout.panel("equilux_minor_notes", default_closed=True)
            header.label(text=f"Minor Differences ({count})")
            if body:
                _draw_grouped(body, context, minor=True)


class _OwnNotes(Panel):
    """`applies` gives the texts."""

    bl_label = "Not Carried Over"

    @staticmethod
    def texts_on(owner: Any, *kinds: str) -> list[str]:
        subjects = [f"{kind} '{owner.name_full}'" for kind in kinds] if owner else []
        return [text for subject in subjects for text in notes.latest.by_subject.get(subject, ())]

    def draw(self, context: Any) -> None:
        for text in sorted(self.applies(context), key=lambda text: isinstance(text, notes.Minor)):
            draw_text(self.layout, context, text, _icon_of(text))


class EQUILUX_PT_material_notes(_OwnNotes, bpy.types.Panel):
    bl_context = "material"

    @staticmethod
    def applies(context: Any) -> object:
        return _OwnNotes.texts_on(context.material, "Material")


class EQUILUX_PT_object_notes(_OwnNotes, bpy.types.Panel):
    bl_context = "object"

    @staticmethod
    def applies(context: Any) -> object:
        return _OwnNotes.texts_on(context.object, "Object", "Lamp", "Camera")


PANELS = (EQUILUX_PT_notes, EQUILUX_PT_material_notes, EQUILUX_PT_object_notes)
