"""The page of the reference with the answer for a player to every request, field and event."""

from collections.abc import Iterable, Iterator, Mapping

from ...protocol.messages import REQUESTS
from ...systems.core import COMMANDS, EVENTS, QUERIES, players
from ...systems.core.commands import Request
from ...systems.core.fields import FIELDS
from ..net.access import PLAYER_OPS
from . import markdown


def _listed(names: Iterable[str]) -> str:
    return markdown.code_list(sorted(names)) or "none"


def _requests(what: str, table: Mapping[str, type[Request]]) -> Iterator[str]:
    given = {name: players.allowed_fields(model) for name, model in sorted(table.items())}
    rows = [(f"`{name}`", _listed(fields)) for name, fields in given.items() if fields is not None]
    yield markdown.table((what, "the fields that a player may give"), rows)
    yield f"Refused: {_listed(name for name, fields in given.items() if fields is None)}."


def player_tables() -> Iterator[str]:
    yield "## Messages"
    yield f"Allowed: {_listed(PLAYER_OPS)}."
    yield f"Refused: {_listed(REQUESTS.keys() - PLAYER_OPS)}."
    yield "## Commands"
    yield from _requests("command", COMMANDS)
    yield "## Queries"
    yield from _requests("query", QUERIES)
    yield "## Fields"
    rows = []
    for table, fields in FIELDS.items():
        public = players.PUBLIC_FIELDS.get(table, "").split()
        own = players.OWN_FIELDS.split() if table == "actors" else []
        hidden = {field.name for field in fields}.difference(public, own)
        rows.append((table, _listed(public), _listed(own), _listed(hidden)))
    yield markdown.table(("table", "sent", "sent of its own actor", "not sent"), rows)
    yield "## Events"
    public, own = players.PUBLIC_EVENTS.split(), players.OWN_EVENTS.split()
    yield f"Sent: {_listed(public)}."
    yield f"Sent if they name its own actor: {_listed(own)}."
    yield f"Not sent: {_listed(set(EVENTS).difference(public, own))}."
