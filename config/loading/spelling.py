"""Finds the name that a mistyped word was meant to be, at a cost that no table can raise.

A game names an actor who has just left many times a tick, so difflib is far too slow here.
"""

from collections.abc import Collection, Iterator
from itertools import islice, pairwise

# A longer word is an id that a program made, not one that a person typed.
LONGEST_TYPED = 31
# How many choices are looked at, and how many of those are compared letter by letter.
MOST_SCANNED, MOST_COMPARED = 128, 24
LEAST_LIKENESS = 0.55


def _slips(word: str) -> Iterator[str]:
    """The word in lower case, with two neighbours swapped, and with a letter left out."""
    yield word.lower()
    for at in range(len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if len(word) > 2:
        for at in reversed(range(len(word))):
            yield word[:at] + word[at + 1 :]


def _parts(word: str) -> set[object]:
    """Its letters, and its pairs of neighbours, with both ends marked."""
    word = word.lower()
    return {*word, *pairwise(f" {word} ")}


def nearest(word: str, choices: Collection[str]) -> str | None:
    if not 0 < len(word) <= LONGEST_TYPED:
        return None
    if meant := next((slip for slip in _slips(word) if slip in choices), None):
        return meant
    starts, end = (word[0].lower(), word[0].upper()), word[-2:].lower()
    alike = (
        choice
        for choice in islice(choices, MOST_SCANNED)
        if choice.startswith(starts) or choice.endswith(end)
    )
    own, best = _parts(word), LEAST_LIKENESS
    for choice in islice(alike, MOST_COMPARED):
        theirs = _parts(choice[: 2 * LONGEST_TYPED])
        likeness = 2 * len(own & theirs) / (len(own) + len(theirs))
        if likeness > best:
            meant, best = choice, likeness
    return meant
