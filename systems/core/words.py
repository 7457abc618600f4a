"""Interned text: a column holds a number, and C writes the word that it stands for."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from ...config.schema.alertness import LEVELS
from ...native import Core, Limit, enumeration

if TYPE_CHECKING:
    from .game import Game

# Each list starts with the words that C or the rules fix. The empty word is None on the wire.
FIRST_WORDS: dict[str, list[str]] = {
    "type": [],
    "side": [],
    "step": [""],
    "action": list(enumeration("ACTION")),
    "gait": list(enumeration("GAIT")),
    "alert": list(enumeration("ALERT")),
    "alertness": list(LEVELS),
    "icon": [""],
    "line": [""],
    "weapon": [""],
    "item": [""],
    "model": [""],
    "bond": ["", *list(enumeration("BOND"))[1:]],
    "priority": ["", *list(enumeration("PRIORITY"))[1:]],
    "role": ["", *list(enumeration("ROLE"))[1:]],
    "stance": ["", *list(enumeration("STANCE"))[1:]],
    "context": list(enumeration("CONTEXT")),
    "mode": list(enumeration("MODE")),
    "door_state": list(enumeration("DOOR")),
    "group_role": list(enumeration("GROUP_ROLE")),
    "group_order": list(enumeration("GROUP_ORDER")),
    "formation": list(enumeration("FORMATION")),
    "tactic": [""],
    "piece": list(enumeration("PIECE")),
    "structure": list(enumeration("STRUCTURE")),
    "constant": ["", "door", "projectile", "drop", "group"],
    "posture": list(enumeration("POSTURE")),
}


# Commands may not fill a list: steps bring words of their own as they first run.
RESERVED_FOR_STEPS = 512
# Unused words are freed whenever a list's length comes to a multiple of this. That depends on saved
# state alone, so a restored world and a replay free the same words at the same moment.
FREE_EVERY = 256


class WordList:
    """A table of interned strings. A word keeps its number for as long as it is in use."""

    def __init__(self, core: Core, number: int, words: Iterable[str], size: int) -> None:
        self._stream = core.replication
        self.number = number
        # By number. A free number has the empty word.
        self.words: list[str] = []
        self.indexes: dict[str, int] = {}
        self._taken = bytearray(size)
        self._permanent = 0
        self._find_used: Callable[[], bytearray] | None = None
        for word in words:
            self.index(word)

    def free_unused(self, find_used: Callable[[], bytearray]) -> None:
        """From now on, new words are freed once `find_used` has no 1 at their number."""
        self._permanent = len(self.words)
        self._find_used = find_used

    def _used(self) -> bytearray:
        if self._find_used is None:
            return self._taken
        used = self._find_used()[: len(self._taken)]
        used[: self._permanent] = self._taken[: self._permanent]
        return used

    def in_use(self) -> list[str]:
        used = self._used()
        return [word for word, index in self.indexes.items() if used[index]]

    def has_room_for(self, *words: str, spare: int = RESERVED_FOR_STEPS) -> bool:
        """Whether the words fit, with `spare` numbers left over. It changes nothing."""
        new = set(words).difference(self.indexes)
        room = len(self._taken) - spare - len(new)
        if not new or len(self.indexes) <= room:
            return True
        used = self._used()
        # Any of them that is known but unused may be freed to make way for another.
        unused = {word for word in words if word not in new and not used[self.indexes[word]]}
        return used.count(1) + len(unused) <= room

    def index(self, word: str) -> int:
        """Adds the word if it is new, which may free others: store a number before the next call.

        Raises ValueError if the list is full of words that are in use.
        """
        index = self.indexes.get(word)
        if index is None:
            if self._find_used and len(self.indexes) % FREE_EVERY == 0:
                self._free()
            index = self._add(word, self._taken.find(0))
        return index

    def restore(self, saved: Mapping[str, int]) -> None:
        """Gives each of a snapshot's words the number that it had, unless another has it now."""
        for word, index in saved.items():
            if word not in self.indexes and not self._taken[index]:
                self._add(word, index)
        for word in saved:
            if word not in self.indexes:
                self._add(word, self._taken.find(0))

    def _add(self, word: str, index: int) -> int:
        if index < 0:
            raise ValueError(f"no room for the word {word!r}: all {len(self._taken)} are in use")
        self._stream.set_word(self.number, index, word)
        self.words += [""] * (index + 1 - len(self.words))
        self.words[index], self.indexes[word], self._taken[index] = word, index, 1
        return index

    def _free(self) -> None:
        used, index = self._used(), -1
        while (index := used.find(0, index + 1, len(self.words))) >= 0:
            if self._taken[index]:
                del self.indexes[self.words[index]]
                self.words[index], self._taken[index] = "", 0
                self._stream.clear_word(self.number, index)


def word_lists(core: Core) -> dict[str, WordList]:
    return {
        name: WordList(core, number, words, Limit.SIDES if name == "side" else Limit.WORDS)
        for number, (name, words) in enumerate(FIRST_WORDS.items())
    }


def free_unused_words(game: "Game") -> None:
    """Call it once the systems are built: the words that there are by then stay for ever."""
    numbers_used, words = game.core.replication.numbers_used, game.words
    talks = [archetype.spec.talk for archetype in game.archetypes.values()]
    line_ticks = game.ticks(max((max(t.same_line, t.any_line) for t in talks), default=0))
    words["side"].free_unused(game.sides.numbers_used)
    words["action"].free_unused(partial(numbers_used, "actions"))
    words["line"].free_unused(partial(numbers_used, "lines", line_ticks))
