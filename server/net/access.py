"""Access tokens, and the requests that each role may send."""

import hashlib
import hmac
from collections.abc import Mapping
from pathlib import Path

from ...config.loading.text import decode

ROLES = ("viewer", "game", "admin")
CLOCK_OPS = frozenset(("pause", "resume", "step", "speed", "break", "seek"))
# What `save` counts as when it has a slot.
SAVE_SLOT = "save with a slot"
# The lowest role that may send each request to a live world. Any role may send the others.
REQUIRED_ROLE = dict.fromkeys(("command", "batch", "own", *CLOCK_OPS), "game")
REQUIRED_ROLE |= dict.fromkeys((SAVE_SLOT, "load", "slots", "delete_slot"), "game")
REQUIRED_ROLE |= dict.fromkeys(("save", "reload"), "admin")
VARIABLES = {
    "GARRISON_VIEWER_TOKEN": "viewer",
    "GARRISON_TOKEN": "game",
    "GARRISON_ADMIN_TOKEN": "admin",
}
MIN_TOKEN_LENGTH = 12


class AccessError(Exception):
    """The tokens cannot be used. The message never contains a token."""


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode("utf-8", "replace")).digest()


class Tokens:
    def __init__(self, file: Path | None, environment: Mapping[str, str]) -> None:
        self._roles: list[tuple[bytes, str]] = []
        for variable, role in VARIABLES.items():
            if token := environment.get(variable):
                self._add(variable, role, token)
        if file is not None:
            self._read(file)

    def _read(self, file: Path) -> None:
        try:
            lines = [line.split() for line in decode(file.read_bytes()).splitlines()]
        except (OSError, UnicodeError) as error:
            reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
            raise AccessError(f"{file}: cannot be read: {reason}") from None
        given = [(at, words) for at, words in enumerate(lines, 1) if words and words[0][0] != "#"]
        if not given:
            raise AccessError(f"{file}: has no token")
        for number, words in given:
            if len(words) != 2 or words[0] not in ROLES:
                raise AccessError(
                    f"{file}:{number}: should be one of {', '.join(ROLES)}, and then a token"
                )
            self._add(f"{file}:{number}", *words)

    def _add(self, where: str, role: str, token: str) -> None:
        if len(token) < MIN_TOKEN_LENGTH:
            raise AccessError(f"{where}: a token is at least {MIN_TOKEN_LENGTH} characters")
        self._roles.append((_digest(token), role))

    def __bool__(self) -> bool:
        return bool(self._roles)

    def role_of(self, token: str | None) -> str | None:
        """Compares with every token, in constant time. With no tokens, every client is an admin."""
        given = _digest(token or "")
        roles = [role for digest, role in self._roles if hmac.compare_digest(digest, given)]
        return max(roles, key=ROLES.index, default=None) if self._roles else ROLES[-1]


def permission_for(op: str, message: Mapping[str, object]) -> str:
    """The key of REQUIRED_ROLE that a request falls under, if any does."""
    return SAVE_SLOT if op == "save" and message.get("slot") is not None else op


def allowed_ops(role: str) -> frozenset[str]:
    """The restricted requests that this role may send."""
    return frozenset(
        op for op, least in REQUIRED_ROLE.items() if ROLES.index(role) >= ROLES.index(least)
    )
