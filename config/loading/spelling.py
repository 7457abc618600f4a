"""Finds the name that a mistyped word was meant to be, in a time that has a fixed bound.

A game may name a removed actor many times in one tick, so difflib is far too slow here.
"""

from collections.abc import Collection, Iterator
from itertools import islice, pairwise

# A longer word is an id that a program made, not one that a person typed.
MAX_TYPED_LENGTH = 31
# How many choices are looked at, and how many of those are compared letter by letter.
MAX_SCANNED, MAX_COMPARED = 128, 24
MIN_SIMILARITY = 0.55


def _typos(word: str) -> Iterator[str]:
    """The word in lower case, with two neighbours swapped, and with a letter left out."""
    yield word.lower()
    for at in range(len(word) - 1):
        yield word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    if len(word) > 2:
        for at in reversed(range(len(word))):
            yield word[:at] + word[at + 1 :]


def _letters_and_pairs(word: str) -> set[object]:
    """The word's letters and its bigrams, with a space added at both ends."""
    word = word.lower()
    return {*word, *pairwise(f" {word} ")}


def nearest(word: str, choices: Collection[str]) -> str | None:
    if not 0 < len(word) <= MAX_TYPED_LENGTH:
        return None
    if meant := next((typo for typo in _typos(word) if typo in choices), None):
        return meant
    starts, end = (word[0].lower(), word[0].upper()), word[-2:].lower()
    alike = (
        choice
        for choice in islice(choices, MAX_SCANNED)
        if choice.startswith(starts) or choice.endswith(end)
    )
    own, best = _letters_and_pairs(word), MIN_SIMILARITY
    for choice in islice(alike, MAX_COMPARED):
        theirs = _letters_and_pairs(choice[: 2 * MAX_TYPED_LENGTH])
        similarity = 2 * len(own & theirs) / (len(own) + len(theirs))
        if similarity > best:
            meant, best = choice, similarity
    return meant
