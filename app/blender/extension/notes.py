"""What could not be carried over from Blender's scene."""

from collections.abc import Iterable


class Notes:
    def __init__(self) -> None:
        self.by_subject: dict[str, list[str]] = {}

    def add(self, subject: str, texts: Iterable[str]) -> None:
        for text in texts:
            known = self.by_subject.setdefault(subject, [])
            if text not in known:
                known.append(text)

    def lines(self) -> list[str]:
        return [f"{subject}: {text}" for subject, texts in self.by_subject.items() for text in texts]


def unmet(conditions: dict[str, object]) -> list[str]:
    """The texts whose conditions hold."""
    return [text for text, holds in conditions.items() if holds]


latest = Notes()
"""Those of the last scene that was sent, for the panels."""


def publish(notes: Notes) -> None:
    latest.by_subject = notes.by_subject
