"""Plan trees as a designer writes them."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ..loading.faults import Key
from .values import Name, Record, Seconds

# The tree that carries out a player's orders.
PLAYER_TREE = "orders"
PRIORITY = "priority"


class Entry(Record):
    step: Name = Field(description="The step to run, or `priority` for a nested list.")
    name: Name | None = Field(None, description="Unique in its tree; by default, the step's name.")
    needs: list[str] = Field([], description="Conditions that must hold, beside the step's own.")
    forbids: list[str] = Field([], description="Conditions that must not.")
    traits: list[Name] = Field([], description="Traits that the NPC must have.")
    presentation: bool = Field(False, description="Whether it may run in a scripted scene.")
    forced: bool = Field(True, description="Whether `replan` may start it.")
    cooldown: Seconds = Field(0.0, description="After it ends, before it may start again.")
    tuning: dict[str, Any] = Field({}, description="The step's own settings.")
    entries: list["Entry"] = Field([], description="For `priority`: the nested list.")

    @property
    def label(self) -> str:
        return self.name or self.step


class Addition(Entry):
    before: Name = Field(description="The entry that this one goes above.")


class Tree(Record):
    summary: str = Field("", description="One line for `garrison list trees`.")
    entries: list[Entry] = Field([], description="From the highest priority to the lowest.")
    extends: Name | None = Field(None, description="A tree to take the entries of.")
    add: list[Addition] = Field([], description="Entries to put among those.")
    remove: list[Name] = Field([], description="Entries of those to leave out.")


def walk(entries: list[Entry], under: Key) -> Iterator[tuple[Key, Entry]]:
    for index, entry in enumerate(entries):
        yield (*under, index), entry
        yield from walk(entry.entries, (*under, index, "entries"))
