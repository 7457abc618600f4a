"""Plan trees (behaviour trees) as a designer writes them."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ..loading.faults import Key
from .values import Name, Record, Seconds

# The tree that carries out a player's orders.
PLAYER_TREE = "orders"
PRIORITY = "priority"


class Entry(Record):
    """One entry of a plan tree: a step, its tuning, and when it may run."""

    step: Name = Field(
        description="The name of the step to run, or `priority` for a nested list of entries."
    )
    name: Name | None = Field(
        None,
        description="A name for the entry that is unique in its tree; by default, the step's name.",
    )
    needs: list[str] = Field(
        [],
        description="Conditions that must hold for the entry to run, in addition to the step's"
        " own.",
    )
    forbids: list[str] = Field(
        [],
        description="Conditions that must not hold for the entry to run, in addition to the step's"
        " own.",
    )
    traits: list[Name] = Field(
        [], description="Traits that the NPC must have for the entry to run."
    )
    presentation: bool = Field(
        False, description="Whether the entry may run during a scripted scene."
    )
    forced: bool = Field(True, description="Whether the `replan` command may start the entry.")
    cooldown: Seconds = Field(
        0.0, description="Seconds after the entry ends before it may start again."
    )
    tuning: dict[str, Any] = Field({}, description="The step's own settings, for this entry.")
    entries: list["Entry"] = Field(
        [], description="For the step `priority`: the nested entries, highest priority first."
    )

    @property
    def label(self) -> str:
        return self.name or self.step


class Addition(Entry):
    """An entry that is added to an inherited tree."""

    before: Name = Field(
        description="The name of the inherited entry that the new entry goes above."
    )


class Tree(Record):
    """A plan tree (behaviour tree): a list of entries in order of priority."""

    summary: str = Field("", description="One line that `garrison list trees` shows.")
    entries: list[Entry] = Field([], description="The tree's entries, highest priority first.")
    extends: Name | None = Field(
        None, description="The name of a tree whose entries this tree inherits."
    )
    add: list[Addition] = Field([], description="Entries to insert among the inherited entries.")
    remove: list[Name] = Field([], description="The names of inherited entries to leave out.")


def walk(entries: list[Entry], under: Key) -> Iterator[tuple[Key, Entry]]:
    for index, entry in enumerate(entries):
        yield (*under, index), entry
        yield from walk(entry.entries, (*under, index, "entries"))
