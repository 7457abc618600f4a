"""What every route that takes a hello refuses, in the same words."""

import math

from ...config.schema.settings import Limits
from ...systems.core import CommandError

MAX_REF_LENGTH = 256
BAD_REF = "ref: should be a number or a short string"


def is_valid_ref(ref: object) -> bool:
    if isinstance(ref, str):
        return len(ref) <= MAX_REF_LENGTH
    return ref is None or (isinstance(ref, (int, float)) and math.isfinite(ref))


def no_room(limits: Limits) -> CommandError:
    return CommandError(f"limits.connections is {limits.connections}", "limit")


def no_hello(limits: Limits) -> str:
    return f"no hello within limits.hello_seconds ({limits.hello_seconds:g})"
