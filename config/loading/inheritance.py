"""Resolves `extends` in types, parts and trees, checking each where it was written."""

import marshal
import operator
from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from itertools import count
from typing import TypeVar, cast

from pydantic import ValidationError

from ..pacing import pause_point
from ..schema.characters import PARTS, CharacterType
from ..schema.positions import PositionQuery
from ..schema.trees import PRIORITY, Entry, Tree, flatten, walk
from ..schema.values import Record
from .faults import Key, ValidationIssue, explain, unknown
from .layers import Table, merge_tables, merge_type
from .vocabulary import Vocabulary

R = TypeVar("R", bound=Record)
MAX_EXTENDS_CHAIN = 64
# The sensor set of an NPC type that names none.
DEFAULT_SENSORS = "person"


def validate(model: type[R], table: object, key: Key, issues: list[ValidationIssue]) -> R | None:
    pause_point()
    try:
        return model.model_validate(table)
    except ValidationError as failure:
        issues += explain(model, failure, key)
        return None


@lru_cache(maxsize=512)
def _valid_record(model: type[Record], packed_table: bytes) -> Record:
    return model.model_validate(marshal.loads(packed_table))


def shared_record(model: type[R], table: object) -> R:
    """Equal tables share one record. Raises ValueError if it is invalid, or cannot be packed."""
    pause_point()
    # Unlike `==`, these bytes tell 1 from 1.0 and from true, and keep the order of the keys.
    return cast(R, _valid_record(model, marshal.dumps(cast(Table, table), 2)))


def _validate_once(
    model: type[R], table: Table, key: Key, issues: list[ValidationIssue]
) -> R | None:
    """As `validate`, but equal tables share one record. Most types have parts in common, and a
    reload or a second world has nearly all of its tables in common with the first."""
    try:
        return shared_record(model, table)
    except ValueError:
        return validate(model, table, key, issues)


class ExtendsResolver:
    """Resolves tables of one kind that extend each other by name.

    An invalid table resolves to None. So does any table that extends it, with no second error.
    """

    def __init__(
        self,
        what: str,
        key: Key,
        tables: object,
        finish: Callable[[Table, Table, Key], Table | None],
        issues: list[ValidationIssue],
    ) -> None:
        self.what, self.key, self.finish, self.issues = what, key, finish, issues
        self.tables: Table = tables if isinstance(tables, dict) else {}
        if not isinstance(tables, dict):
            issues.append((key, "should be a table"))
        self.done: dict[str, Table | None] = {}
        self.chain: list[str] = []

    def all(self) -> dict[str, Table]:
        found = {name: self.named(name, self.key) for name in self.tables}
        return {name: table for name, table in found.items() if table is not None}

    def named(self, name: object, asked_at: Key) -> Table | None:
        if not isinstance(name, str) or name not in self.tables:
            self.issues.append((asked_at, unknown(self.what, name, self.tables)))
            return None
        if name in self.chain or len(self.chain) > MAX_EXTENDS_CHAIN:
            chain = " -> ".join([*self.chain, name])
            problem = "a cycle" if name in self.chain else "too long a chain"
            self.issues.append((asked_at, f"{problem} of extends: {chain} (remove one of them)"))
            return None
        if name not in self.done:
            self.chain.append(name)
            self.done[name] = self.resolve(self.tables[name], (*self.key, name))
            self.chain.pop()
        return self.done[name]

    def resolve(self, table: object, key: Key) -> Table | None:
        pause_point()
        if not isinstance(table, dict):
            self.issues.append((key, "should be a table"))
            return None
        parent = self.named(table["extends"], (*key, "extends")) if "extends" in table else {}
        own = {field: value for field, value in table.items() if field != "extends"}
        return None if parent is None else self.finish(parent, own, key)


def resolve_position_queries(
    merged: Table, issues: list[ValidationIssue]
) -> dict[str, PositionQuery]:
    queries: dict[str, PositionQuery] = {}

    def finish(parent: Table, own: Table, key: Key) -> Table | None:
        table = merge_tables({name: parent[name] for name in parent if name != "summary"}, own)
        if (found := _validate_once(PositionQuery, table, key, issues)) is None:
            return None
        queries[str(key[-1])] = found
        return table

    key = "position_queries"
    ExtendsResolver("position query", (key,), merged.get(key, {}), finish, issues).all()
    return queries


class Inheritance:
    def __init__(
        self, merged: Table, vocabulary: Vocabulary, issues: list[ValidationIssue]
    ) -> None:
        self.vocabulary, self.issues = vocabulary, issues
        # Every entry of a tree, with the key at which it is written.
        self.entries: list[tuple[Key, Entry]] = []
        self._characters: dict[str, CharacterType] = {}
        parts = merged.get("parts", {})
        if not isinstance(parts, dict):
            issues.append((("parts",), "should be a table"))
            parts = {}
        issues += [
            (("parts", kind), unknown("kind of part", kind, PARTS))
            for kind in parts
            if kind not in PARTS
        ]
        self.parts = {
            kind: ExtendsResolver(
                kind, ("parts", kind), parts.get(kind, {}), self._part(kind), issues
            )
            for kind in PARTS
        }
        for resolver in self.parts.values():
            resolver.all()
        self.types = ExtendsResolver(
            "type", ("types",), merged.get("types", {}), self._type, issues
        )
        self.trees = ExtendsResolver(
            "tree", ("trees",), merged.get("trees", {}), self._tree, issues
        )

    def characters(self) -> dict[str, CharacterType]:
        """The types that are valid."""
        return {name: self._characters[name] for name in self.types.all()}

    def _services(self, table: Table, key: Key) -> Table | None:
        known, before = self.vocabulary.services, len(self.issues)
        services = {}
        for name, tuning in table.items():
            if name not in known:
                self.issues.append(((*key, name), unknown("service", name, known)))
            elif tuning is not False:
                found = validate(known[name], tuning, (*key, name), self.issues)
                services[name] = found and found.model_dump()
        return services if len(self.issues) == before else None

    def _include(self, table: Table, key: Key) -> Table | None:
        names = enumerate(table.get("includes", []))
        sets = [
            self.parts["sensors"].named(name, (*key, "includes", index)) for index, name in names
        ]
        if None in sets:
            return None
        return {
            field: list(
                dict.fromkeys(name for one in (*sets, table) if one for name in one.get(field, []))
            )
            for field in ("observers", "interpreters")
        }

    def _part(self, kind: str) -> Callable[[Table, Table, Key], Table | None]:
        def finish(parent: Table, own: Table, key: Key) -> Table | None:
            table, model = merge_tables(parent, own), PARTS[kind]
            if kind == "weapon" and key[0] == "parts":
                table["name"] = own.get("name", key[-1])
            if kind == "melee" and isinstance(known := table.get("techniques"), dict):
                table["techniques"] = {name: own for name, own in known.items() if own is not False}
            if model is None:
                return self._services(table, key)
            if not _validate_once(model, table, key, self.issues):
                return None
            return self._include(table, key) if kind == "sensors" else table

        return finish

    def _type(self, parent: Table, own: Table, key: Key) -> Table | None:
        table = merge_type({name: parent[name] for name in parent if name != "summary"}, own)
        if "sensors" not in table and not table.get("player"):
            own = own | {"sensors": DEFAULT_SENSORS}
            table["sensors"] = DEFAULT_SENSORS
        valid = True
        for kind, resolver in (self.parts | {"sidearm": self.parts["weapon"]}).items():
            if kind not in own:
                continue
            value, where = table.pop(kind), (*key, kind)
            if value is False and kind in ("weapon", "services"):
                continue
            named = isinstance(value, str)
            part = resolver.named(value, where) if named else resolver.resolve(value, where)
            valid &= part is not None
            table |= {} if part is None else {kind: part}
        character = _validate_once(CharacterType, table, key, self.issues)
        if character is None or not valid:
            return None
        self._characters[str(key[-1])] = character
        return table

    def _tree(self, parent: Table, own: Table, key: Key) -> Table | None:
        tree = _validate_once(Tree, own, key, self.issues)
        if tree is None:
            return None
        before = len(self.issues)
        written = [*walk(tree.entries, (*key, "entries")), *walk(list(tree.add), (*key, "add"))]
        self.entries += written
        for where, entry in written:
            self._check_entry(entry, where)
        # Entries never change, so a tree shares those that it inherits, and none is checked twice.
        entries = first = tree.entries or parent.get("entries", [])
        for index, name in enumerate(tree.remove):
            if (fewer := _splice_entry(entries, name, None)) is None:
                self.issues.append(
                    ((*key, "remove", index), unknown("entry", name, _labels(first)))
                )
            else:
                entries = fewer
        for index, addition in enumerate(tree.add):
            added = Entry.model_validate(addition.model_dump(exclude={"before"}))
            if (more := _splice_entry(entries, addition.before, added)) is None:
                where = (*key, "add", index, "before")
                self.issues.append((where, unknown("entry", addition.before, _labels(first))))
            else:
                entries = more
        entries = self._number_repeats(entries)
        table, labels = {"summary": tree.summary, "entries": entries}, _labels(entries)
        if not labels:
            self.issues.append((key, "has no entries"))
        for label in sorted(label for label, uses in Counter(labels).items() if uses > 1):
            self.issues.append((key, f'has two entries named "{label}" (give one a name)'))
        return table if len(self.issues) == before else None

    def _number_repeats(self, entries: list[Entry]) -> list[Entry]:
        """A sequence may well wait twice. So within a `sequence` or a `choice`, an entry with no
        name gets one, such as `wait-2`, if its step's is taken."""
        counts = Counter(_labels(entries))
        if max(counts.values(), default=0) <= 1:
            return entries

        def numbered(entry: Entry, within: bool) -> Entry:
            changes: Table = {}
            if within and entry.name is None and counts[entry.step] > 1:
                names = (f"{entry.step}-{number}" for number in count(1))
                changes["name"] = name = next(name for name in names if name not in counts)
                counts[name] = 1
            inner = [numbered(one, within or entry.step != PRIORITY) for one in entry.entries]
            if any(map(operator.is_not, inner, entry.entries)):
                changes["entries"] = inner
            return entry.model_copy(update=changes) if changes else entry

        return [numbered(entry, False) for entry in entries]

    def _check_entry(self, entry: Entry, key: Key) -> None:
        steps, conditions = self.vocabulary.steps, self.vocabulary.conditions
        for gate in ("needs", "forbids"):
            self.issues += [
                ((*key, gate, index), unknown("condition", name, conditions))
                for index, name in enumerate(getattr(entry, gate))
                if name not in conditions
            ]
        if entry.step not in steps:
            message = unknown("step", entry.step, steps) + "; a step of your own needs --plugin"
            self.issues.append(((*key, "step"), message))
            return
        if bool(entry.entries) != steps[entry.step].has_entries:
            message = "priority, sequence and choice, and no other step, need entries"
            self.issues.append(((*key, "entries"), message))
        validate(steps[entry.step].tuning, entry.tuning, (*key, "tuning"), self.issues)


def _labels(entries: list[Entry]) -> list[str]:
    return [entry.label for entry in flatten(entries)]


def _splice_entry(entries: list[Entry], label: str, added: Entry | None) -> list[Entry] | None:
    """A copy with `added` above the entry that has the label. None if no entry has it.

    With nothing to add, that entry is removed, along with any nested list that it leaves empty.
    """
    for index, entry in enumerate(entries):
        if entry.label == label:
            middle = [added, entry] if added else []
        elif entry.entries and (inner := _splice_entry(entry.entries, label, added)) is not None:
            middle = [entry.model_copy(update={"entries": inner})] if inner else []
        else:
            continue
        return [*entries[:index], *middle, *entries[index + 1 :]]
    return None
