"""Access tokens, and the requests that each role may send."""

import hashlib
import hmac
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import structlog

from ...config.loading.text import decode
from ...protocol.framing import VERSION
from ...protocol.messages import Hello
from ...systems.core import CommandError

# Each has all the rights of those before it. A player is none of them.
ROLES, PLAYER = ("viewer", "game", "admin"), "player"
# All that a player may send.
PLAYER_OPS = frozenset(
    ("hello", "renew", "confirm", "subscribe", "report", "command", "batch", "query")
)
HELLO_FIRST = 'the first message must be {op: "hello", version: 1}'
CLOCK_OPS = frozenset(("pause", "resume", "step", "speed", "break", "seek"))
# What `save` counts as when it has a slot.
SAVE_SLOT = "save with a slot"
# The lowest role that may send each request to a live world. Any role may send the others.
REQUIRED_ROLE = dict.fromkeys(("command", "batch", "report", "own", *CLOCK_OPS), "game")
REQUIRED_ROLE |= dict.fromkeys((SAVE_SLOT, "load", "slots", "delete_slot"), "game")
REQUIRED_ROLE |= dict.fromkeys(
    ("save", "reload", "create_world", "destroy_world", "drain"), "admin"
)
VARIABLES = {
    "GARRISON_VIEWER_TOKEN": "viewer",
    "GARRISON_TOKEN": "game",
    "GARRISON_ADMIN_TOKEN": "admin",
}
MIN_TOKEN_LENGTH = 12
SECRET_VARIABLE = "GARRISON_PLAYER_SECRET"
# Any player can try guesses at the secret against its own token, so it should be this long.
GOOD_SECRET_LENGTH = 32
log = structlog.get_logger()


class Identity(NamedTuple):
    role: str
    # For a player: the name of its actor, and when its token expires, in seconds since 1970.
    actor: str | None = None
    expires: float | None = None


class AccessError(Exception):
    """The tokens cannot be used. The message never contains a token."""


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode("utf-8", "replace")).digest()


def player_secret(environment: Mapping[str, str]) -> str | None:
    if not (secret := environment.get(SECRET_VARIABLE)):
        return None
    if len(secret) < MIN_TOKEN_LENGTH or secret != secret.encode(errors="replace").decode():
        raise AccessError(f"{SECRET_VARIABLE}: should be at least {MIN_TOKEN_LENGTH} characters")
    if len(secret) < GOOD_SECRET_LENGTH:
        log.warning(
            f"{SECRET_VARIABLE} is short; use {GOOD_SECRET_LENGTH} random characters or more"
        )
    return secret


class Tokens:
    def __init__(self, file: Path | None, environment: Mapping[str, str]) -> None:
        self._roles: list[tuple[bytes, str]] = []
        # By role: a token that a gateway can try on its world.
        self.by_role: dict[str, str] = {}
        self._secret = player_secret(environment)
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
        self.by_role.setdefault(role, token)

    def __bool__(self) -> bool:
        return bool(self._roles or self._secret)

    @property
    def admits_players(self) -> bool:
        return self._secret is not None

    def role_of(self, token: str | None) -> str | None:
        """Compares with every token, in constant time. With no tokens, every client is an admin."""
        given = _digest(token or "")
        roles = [role for digest, role in self._roles if hmac.compare_digest(digest, given)]
        return max(roles, key=ROLES.index, default=None) if self else ROLES[-1]

    def identify(self, token: str | None, world: str) -> Identity:
        """Raises CommandError if the token is no good for the world of this name."""
        if role := self.role_of(token):
            return Identity(role)
        if not (self._secret and token):
            raise CommandError("token: is missing or wrong", "unauthorized")
        if not self._roles and token.count(".") != 2:
            raise CommandError("token: only a player's token is taken here", "unauthorized")
        from . import player_tokens  # importing it would slow every server's start

        return Identity(PLAYER, *player_tokens.read(self._secret, token, world))

    def for_world(self, player: Identity, world: str) -> str:
        """A token for a player that has been carried to this world. It expires as its own does."""
        from . import player_tokens

        assert self._secret and player.actor and player.expires
        return player_tokens.signed(self._secret, player.actor, world, player.expires)


def identify(hello: Hello, tokens: Tokens, world: str) -> Identity:
    """Raises CommandError if the hello is refused."""
    if hello.version != VERSION:
        raise CommandError(f"version: this server speaks version {VERSION}", "unsupported_version")
    return tokens.identify(hello.token, world)


def check_permission(
    op: str, message: Mapping[str, object], identity: Identity, allowed: frozenset[str]
) -> None:
    """Raises CommandError unless the client may send this. `allowed` is as from `allowed_ops`."""
    needed = SAVE_SLOT if op == "save" and message.get("slot") is not None else op
    if identity.role == PLAYER:
        if op not in PLAYER_OPS:
            raise CommandError(f"{op}: is not for the role player", "forbidden")
    elif needed in REQUIRED_ROLE and needed not in allowed:
        raise CommandError(
            f"{op}: needs the role {REQUIRED_ROLE[needed]}, and this token has {identity.role}",
            "forbidden",
        )


def at_most(role: str, highest: str) -> str:
    """The role, as far as a gateway whose own token has the role `highest` can grant it."""
    if role != PLAYER:
        return min(role, highest, key=ROLES.index)
    if highest == "viewer":
        raise CommandError("token: this gateway serves only viewers", "unauthorized")
    return role


def allowed_ops(role: str) -> frozenset[str]:
    """The restricted requests that this role may send."""
    if role == PLAYER:
        return PLAYER_OPS
    return frozenset(
        op for op, least in REQUIRED_ROLE.items() if ROLES.index(role) >= ROLES.index(least)
    )
