"""Lets worlds share what never changes, for only as long as one of them uses it."""

import weakref
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])


def once_for_each(function: F) -> F:
    """Caches a pure function of a frozen object, by identity and until that object is freed.

    Further arguments are compared by value. A result must not be changed, nor refer to the object.
    """
    results: dict[int, dict[Hashable, Any]] = {}

    @wraps(function)
    def cached(subject: object, *more: Hashable) -> Any:
        if (known := results.get(id(subject))) is None:
            known = results[id(subject)] = {}
            weakref.finalize(subject, results.pop, id(subject)).atexit = False
        if more not in known:
            known[more] = function(subject, *more)
        return known[more]

    return cast(F, cached)


def keep_alive(kept: object, holder: object) -> None:
    """For a holder that has no field in which to keep it."""
    weakref.finalize(holder, id, kept).atexit = False


class SharedBytes:
    """Bytes cannot be held weakly, so this stands for them. Get one from `shared_bytes`."""

    def __init__(self, value: bytes) -> None:
        self.value = value


_bytes: weakref.WeakValueDictionary[bytes, SharedBytes] = weakref.WeakValueDictionary()


def shared_bytes(value: bytes) -> SharedBytes:
    return _bytes.setdefault(value, SharedBytes(value))
