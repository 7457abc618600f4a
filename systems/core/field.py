"""What one streamed field is made of."""

from typing import NamedTuple


class Field(NamedTuple):
    """One streamed field. `kind` says how C encodes it."""

    name: str
    kind: str
    # The column to read, or for a constant its word, or the name of a number that C derives.
    source: str
    summary: str
    # For a field of words: the word list that its numbers belong to.
    words: str = "constant"
    # Whether frames have it only for a subscription that asks for it.
    on_request: bool = False
