"""The reports of where players are, kept until the next tick and then applied in bulk."""

import asyncio
import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from ...protocol.framing import with_length
from ...systems.core import CommandError
from ...systems.core.players import find_player, is_own, not_own
from ...systems.movement.place_commands import PlaceAll
from ..platforms import monotonic
from ..storage.idempotency import Answer
from .escort import id_if_away
from .hub import Peer, pack

if TYPE_CHECKING:
    from .host import Host

# More rows than this do not wait for the tick.
MAX_WAITING = 4096
# The most that players' moves may speed up in a world that cannot keep up, and the weight of the
# latest tick in the mean that decides that.
MAX_SLOWNESS, LATEST_WEIGHT = 4.0, 0.1
# Seconds by which a client has heard that an actor has gone to another world.
NEWS_SECONDS = 2.0
# A row; whom to tell under which `ref` if it is refused; and the actor of a player's token.
Reported = tuple[Any, Peer, object, str | None]


class Reports:
    def __init__(self, host: "Host") -> None:
        self._host = host
        # A game's, by actor: only the latest counts. A player's are all kept, so that each step of
        # a way round a corner is checked, but no tick sees any but the last.
        self._trusted: dict[object, Reported] = {}
        self._checked: list[Reported] = []
        # Counts the times that they have been applied.
        self.round = 0
        # How many times too long the latest ticks have been apart, and when the last began.
        self._slowness, self._ticked_at = 1.0, math.inf
        self._call_soon: Callable[..., object] = asyncio.get_running_loop().call_soon

    def add(self, peer: Peer, ref: object, rows: list[Any], player: str | None) -> None:
        host, trusted, checked = self._host, self._trusted, self._checked
        if not (host.audience.ticking or trusted or checked):
            self._call_soon(self.apply)
        host.counters.reports += len(rows)
        for row in rows:
            who = row[0] if type(row) is list and row else None
            if player is None:
                key = who if type(who) is int or type(who) is str else len(trusted) + 0.5
                trusted.pop(key, None)  # it may also be there by its name, and this must come later
                trusted[key] = row, peer, ref, None
            elif who is None or is_own(host.game, player, who):
                checked.append((row, peer, ref, player))
            elif not self._has_just_left((row, peer, ref, player)):
                error = not_own("actor", player)
                self._refuse((row, peer, ref, player), error.code, error.message)
        if len(trusted) + len(checked) > MAX_WAITING:
            self.apply()

    def forbid(self, peer: Peer, ref: object, role: str) -> None:
        message = f"needs the role game, and this token has {role}"
        self._refuse((None, peer, ref, None), "forbidden", message)

    def before_tick(self) -> None:
        """Players move in real time. If the world falls behind, that is no fault of theirs."""
        host, now = self._host, monotonic()
        periods = (now - self._ticked_at) * host.world.rate * host.speed
        self._slowness += (min(max(periods, 0), 4 * MAX_SLOWNESS) - self._slowness) * LATEST_WEIGHT
        self._ticked_at = now
        if not host.audience.ticking:
            self._slowness, self._ticked_at = 1.0, math.inf
        self.apply()

    def apply(self) -> None:
        """Hands all that wait to the host, as commands."""
        if not (self._trusted or self._checked):
            return
        groups = (list(self._trusted.values()), False), (self._checked, True)
        self._trusted, self._checked, self.round = {}, [], self.round + 1
        for reported, checked in groups:
            if rows := [one[0] for one in reported]:
                command: dict[str, Any] = {"do": "place_all", "places": rows, "checked": checked}
                if checked and (leeway := round(self._slowness, 1)) > 1:
                    command["leeway"] = min(leeway, MAX_SLOWNESS)
                work = PlaceAll.work(self._host.game, command)
                self._host.submit({"command": command}, partial(self._applied, reported), work)

    def _applied(self, reported: list[Reported], answer: Answer) -> None:
        """Tells each client of its first row that was refused, and of no other."""
        code, _, outcome = answer
        if code is None:
            refused = [(one["index"], one["code"], one["message"]) for one in outcome["refused"]]
        else:
            refused = [(index, code, outcome) for index in range(len(reported))]
        told = set()
        for index, code, message in refused:
            if code == "not_found" and self._has_just_left(reported[index]):
                continue
            if reported[index][1] not in told:
                told.add(reported[index][1])
                self._refuse(reported[index], code, message, known=True)

    def _has_just_left(self, reported: Reported) -> bool:
        """A client goes on reporting an actor until it hears of its transfer, which is no fault."""
        host, (row, _, _, player) = self._host, reported
        who = player or (row[0] if type(row) is list and row else None)
        since = host.state.clock - host.game.ticks(NEWS_SECONDS)
        return type(who) in (str, int) and bool(id_if_away(host.state, who, since))  # type: ignore[arg-type]

    def _refuse(self, reported: Reported, code: str, message: str, known: bool = False) -> None:
        """If the actor is `known` to the client, the error says where it is."""
        (row, peer, ref, player), actors = reported, self._host.game.actors
        if known and player is not None:
            try:
                find_player(self._host.game, player)
            except CommandError as absent:  # the command's own words would name other actors
                code, message, known = absent.code, absent.message, False
        error = {"op": "error", "ref": "report" if ref is None else ref, "code": code}
        who = row[0] if known and type(row) is list and row else None
        by_id = actors.by_id.get(who) if type(who) in (int, float) else None  # type: ignore[arg-type]
        if actor := actors.by_name.get(who) if type(who) is str else by_id:
            error |= {"actor": actor.id, "at": [*actor.position, actor.z]}
        self._host.counters.refusals[code] += 1
        peer.send(with_length(pack(error | {"message": f"report: {message}"})))
