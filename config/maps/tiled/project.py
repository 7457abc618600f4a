"""The default properties of classes, which Tiled keeps in its project and not in a map."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import Any

from ...loading.faults import Fault, ScenarioError, quote, unknown
from .files import Files, properties, reading
from .xml_form import Record

# By a class's name, and what it may be used as: its properties.
Classes = dict[tuple[str, str], dict[str, Any]]
USES = ("layer", "object", "tile")


class Project:
    """The project file, read only if the map uses a class. A damaged one is only a warning."""

    def __init__(self, map_path: Path, files: Files) -> None:
        self._map_path, self._files, self._glyphs = map_path, files, list(files.glyphs)
        self._path = map_path
        self.warnings: list[Fault] = []

    def defaults(self, name: str, uses: Collection[str]) -> dict[str, Any]:
        """A class's defaults, except false, 0 and empty ones, which Tiled gives each new member."""
        found = (self._classes.get((name, use)) for use in uses if name)
        members: dict[str, Any] = next(filter(None, found), {})
        members = {key: value for key, value in members.items() if value}
        if "glyph" in members and members["glyph"] not in self._glyphs:
            self.ignore(name, "glyph", unknown("glyph", members.pop("glyph"), self._glyphs))
        return {
            key: value
            for key, value in members.items()
            if self._files.leniency.allows(self._path, f"class {quote(name)}: {key}")
        }

    def ignore(self, name: str, key: str, reason: str) -> None:
        """Only warns, since the game may use a member for itself under a name that we also read."""
        self._files.leniency.ignore(self._path, f"class {quote(name)}: {key}", reason)

    @cached_property
    def _classes(self) -> Classes:
        # Not resolved: a map that is a link belongs to the project in which the link lies.
        home = Path(os.path.abspath(self._map_path)).parent  # noqa: PTH100
        for folder in (home, *home.parents):
            found = {
                path: classes
                for path in sorted(folder.glob("*.tiled-project"))
                if (classes := self._read(path, home)) is not None
            }
            if found:
                first, *others = found
                self.warnings += [
                    Fault(str(path), None, "", f"is ignored: the classes of {first.name} are used")
                    for path in others
                    if found[path] != found[first]
                ]
                self._path = first
                return found[first]
        return {}

    def _read(self, path: Path, home: Path) -> Classes | None:
        """None unless the project is in the map's folder, or lists a folder that holds it."""
        try:
            record = self._files.parsed(path)
            with reading(path, "folders"):
                listed = [path.parent / name for name in record.get("folders", [])]
                holds = any(home.is_relative_to(os.path.normpath(folder)) for folder in listed)
            if not holds and path.parent != home:
                return None
            with reading(path, "propertyTypes"):
                return self._object_types(path, record) | {
                    (kind["name"], use): properties({"properties": kind.get("members")})
                    for kind in record.get("propertyTypes", [])
                    if kind.get("type") == "class"
                    for use in kind.get("useAs", USES)
                }
        except ScenarioError as error:
            self.warnings += [
                Fault(fault.file, fault.line, fault.key, f"{fault.message}, so no class is read")
                for fault in error.faults
            ]
            return None

    def _object_types(self, path: Path, project: Record) -> Classes:
        """Before version 1.9, the classes of objects and tiles had a file of their own."""
        if not (name := project.get("objectTypesFile")):
            return {}
        source = self._files.beside(path, name, "object types file")
        written = self._files.parsed(source)
        with reading(source, "object types"):
            kinds = written["objecttypes"] if isinstance(written, dict) else written
            return {
                (kind["name"], use): properties(kind)
                for kind in kinds
                for use in ("object", "tile")
            }
