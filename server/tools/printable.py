"""Keeps text from a client harmless in a terminal and in a picture."""


def printable(text: str) -> str:
    """With nothing in it that a terminal or a parser would act on."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text)
