"""Interned text: a column holds a number, and C writes the word that it stands for."""

from collections.abc import Iterable

from ...config.vigilance import LEVELS
from ...native import Core, Limit, enumeration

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
    "drill": list(enumeration("DRILL")),
    "bidden": list(enumeration("BIDDEN")),
    "formation": list(enumeration("FORMATION")),
    "tactic": [""],
    "piece": list(enumeration("PIECE")),
    "repair": list(enumeration("REPAIR")),
    "constant": ["", "door", "projectile", "drop", "group"],
}


# Commands may not fill a list: steps bring words of their own as they first run.
KEPT_FOR_STEPS = 512


class WordList:
    def __init__(self, core: Core, number: int, words: Iterable[str]) -> None:
        self._core = core
        self.number = number
        self.words: list[str] = []
        self.indexes: dict[str, int] = {}
        for word in words:
            self.index(word)

    def has_room_for(self, word: str) -> bool:
        return word in self.indexes or len(self.words) < Limit.WORDS - KEPT_FOR_STEPS

    def index(self, word: str) -> int:
        """Adds the word if it is new."""
        index = self.indexes.get(word)
        if index is None:
            self._core.stream.set_word(self.number, len(self.words), word)
            index = self.indexes[word] = len(self.words)
            self.words.append(word)
        return index


def word_lists(core: Core) -> dict[str, WordList]:
    return {
        name: WordList(core, number, words)
        for number, (name, words) in enumerate(FIRST_WORDS.items())
    }
