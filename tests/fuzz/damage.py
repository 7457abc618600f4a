"""Ways to spoil bytes, text and nested data."""

import copy
import re

NUMBERS = [0, 1, -1, 2, 7, 255, 256, 4097, 65535, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1]
NUMBERS += [0.5, -0.5, 1e-30, 1e-320, 1e6, -1e9, 1e30, 1e308, float("inf"), float("nan")]
OTHERS = [None, True, "", "x", "\0", "é" * 300, [], [[]], [0, 0], [1e9, -1e9], {}, {"x": 1}]
TOKEN = re.compile(r'-?\d+(?:\.\d+)?|"[^"\d]*"')


def in_bytes(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 4, 30])
        start = rng.randrange(len(data) + 1)
        choices = [b"", rng.randbytes(size), b"\xff" * size, bytes(size), data[start:][:size]]
        data[at : at + rng.choice([0, size, size, size, len(data)])] = rng.choice(choices)
    return bytes(data)


def in_text(rng, text):
    """Replaces numbers and quoted words, so that it usually still parses."""
    for _ in range(rng.choice([1, 1, 2, 3])):
        found = list(TOKEN.finditer(text))
        old = rng.choice(found)
        words = [word[0] for word in found if word[0][0] == '"']
        new = rng.choice([*words, '""']) if old[0][0] == '"' else str(rng.choice(NUMBERS))
        text = text[: old.start()] + new + text[old.end() :]
    return text


def in_data(rng, value):
    """Returns a copy with one place changed."""
    if isinstance(value, dict | list) and value and rng.random() < 0.93:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = copy.copy(value)
        if rng.random() < 0.05:
            del value[key]
        else:
            value[key] = in_data(rng, value[key])
        return value
    if isinstance(value, bytes) and rng.random() < 0.9:
        return in_bytes(rng, value)
    is_number = isinstance(value, int | float) and rng.random() < 0.8
    return rng.choice(NUMBERS if is_number else NUMBERS + OTHERS * 2)
