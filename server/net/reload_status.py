"""What became of the edits to a served scenario's files, as `status` tells it."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...config.loading.faults import Fault

# For each count among the notes on an edit of the map.
COUNTS = {
    "cells_kept": "Cells that keep what the game made of them",
    "cells_lost": "Cells whose changes by the game were lost",
    "npcs_interrupted": "NPCs that were interrupted",
    "actors_moved": "Actors that were moved",
    "door_states_kept": "Doors that keep their state",
}


def _sentence(key: str, value: Any) -> str:
    if key == "size":
        return f"The map is now {value[0]} by {value[1]} cells."
    subject = COUNTS.get(key) or key.replace("_", " ").capitalize()
    return f"{subject}: {', '.join(value) if isinstance(value, list) else value}."


def _sendable(text: str) -> str:
    """A file's name need not be UTF-8, but text on the wire must be."""
    return text.encode(errors="replace").decode()


class ReloadStatus:
    def __init__(self) -> None:
        # Why the files cannot be loaded or applied now.
        self.error: str | None = None
        self._count = 0
        self._changed: list[str] = []
        self._ignored: list[str] = []
        # About the last reload that counted, and about the files as they are now.
        self._edit_notes: list[str] = []
        self._file_notes: list[str] = []

    def note_files(self, warnings: Sequence[Fault], misfit: str | None = None) -> None:
        self._file_notes = [f"The map was ignored: {misfit}."] if misfit else []
        self._file_notes += map(str, warnings)

    def note_reload(self, report: Mapping[str, Any], applied: bool) -> None:
        """`report` is the result of a `reload` that was not refused."""
        self.error, self._ignored = None, report["ignored"]
        if applied or self._ignored:
            self._count += 1
            self._changed = report["changed"]
            self._edit_notes = [_sentence(*note) for note in report.get("map", {}).items()]

    def as_map(self) -> dict[str, Any]:
        return {
            "error": self.error and _sendable(self.error),
            "count": self._count,
            "changed": self._changed,
            "ignored": self._ignored,
            "notes": [_sendable(note) for note in (*self._edit_notes, *self._file_notes)],
        }
