"""What could not be carried over from Blender's scene."""

from collections.abc import Iterable

_NAMED_IN_A_LINE = 3


class Minor(str):
    """The text of a note about something that seldom shows in the picture."""


class Notes:
    def __init__(self) -> None:
        self.by_subject: dict[str, list[str]] = {}

    def add(self, subject: str, texts: Iterable[str]) -> None:
        for text in texts:
            known = self.by_subject.setdefault(subject, [])
            if text not in known:
                known.append(text)

    def extend(self, other: "Notes") -> None:
        for subject, texts in other.by_subject.items():
            self.add(subject, texts)

    def by_text(self, *, minor: bool) -> dict[str, list[str]]:
        """The subjects of each note of that severity."""
        subjects: dict[str, list[str]] = {}
        for subject, texts in list(self.by_subject.items()):
            for text in texts:
                if isinstance(text, Minor) == minor:
                    subjects.setdefault(text, []).append(subject)
        return subjects

    def lines(self) -> list[str]:
        """One for each text that changes the picture, and then one for all that are minor."""
        major, minor = (
            [f"{naming(subjects)}: {text}" for text, subjects in self.by_text(minor=is_minor).items()]
            for is_minor in (False, True)
        )
        return [*major, f"Minor differences: {'; '.join(minor)}"] if minor else major


def naming(subjects: list[str], most: int = _NAMED_IN_A_LINE) -> str:
    named = ", ".join(subjects[:most])
    return f"{named} and {len(subjects) - most} more" if len(subjects) > most else named


def unmet(conditions: dict[str, object]) -> list[str]:
    """The texts whose conditions hold."""
    return [text for text, holds in conditions.items() if holds]


latest = Notes()
"""Those of the last scene that was sent, for the panels."""


def publish(notes: Notes) -> None:
    latest.by_subject = notes.by_subject
