"""Holds the commands and queries of a client with a player's token to what a player may do."""

from operator import itemgetter
from typing import Any

from ...systems.core import COMMANDS, QUERIES, CommandError, Game, players
from ..storage.idempotency import players_key
from ..storage.journal import Entry
from .allowance import LISTINGS
from .host import Host


def entry_for(game: Game, entry: Entry, player: str) -> Entry:
    """The entry to journal. What a player may never send is refused here, and is not stored."""
    if "own" in entry:
        raise CommandError("own: is not for the role player", "forbidden")
    if "command" in entry:
        players.check_allowed(game, COMMANDS, "do", entry["command"], player)
    for index, command in enumerate(entry.get("commands", ())):
        try:
            players.check_allowed(game, COMMANDS, "do", command, player)
        except CommandError as error:
            raise CommandError(f"commands[{index}]: {error.message}", error.code) from None
    if "key" in entry:
        entry["key"] = players_key(player, entry["key"])
    return entry | {"player": player}


def check_query(game: Game, query: dict[str, Any], player: str) -> None:
    players.check_allowed(game, QUERIES, "what", query, player)


def answer(host: Host, query: dict[str, Any], player: str) -> Any:
    """The lists of what is in the world come from the player's view, and hide what that does."""
    if (what := query["what"]) not in LISTINGS:
        with host.world._entered():
            return players.answer_for_player(host.game, player, query)
    own = players.find_player(host.game, player)
    frame = host.audience.seen_by(player)
    if what == "actor":
        return next(actor for actor in frame["entered"] if actor["id"] == own.id)
    return sorted((frame if what == "actors" else frame["things"])["entered"], key=itemgetter("id"))
