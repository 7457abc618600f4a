"""Makes text from a client safe to show in a terminal or a picture."""


def printable(text: str) -> str:
    """Replaces control characters, which a terminal or a parser could act on."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
