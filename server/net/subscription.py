"""Interest management: which actors, fields and events one client is sent, and how often."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ...config.loading.faults import quote, unknown
from ...config.schema.players import PlayerSettings
from ...native import SLOT_BITS
from ...native.published import Published, PublishedActor, View
from ...protocol.framing import pack
from ...protocol.messages import Subscribe
from ...systems.core import CommandError
from .catalog import WANTED, Catalog

# In ticks. A rate so low that it needs more gets no second frame anyway.
LONGEST_INTERVAL = 1 << 40


class Source(NamedTuple):
    """What views are cut from. A reload, a load or a seek makes a new one."""

    state: Published
    catalog: Catalog
    players: PlayerSettings


def _mask(known: Iterable[str], wanted: Collection[str]) -> int:
    return sum(1 << bit for bit, name in enumerate(known) if name in wanted)


def frame_interval(tick_rate: int, rate: float | None) -> int:
    """The whole number of ticks between frames that comes nearest to the rate."""
    exact = min(max(tick_rate / (rate or tick_rate), 1), LONGEST_INTERVAL)
    wanted = tick_rate / exact
    return min(math.floor(exact), math.ceil(exact), key=lambda n: abs(tick_rate / n - wanted))


def _check_names(request: Subscribe, catalog: Catalog, for_player: bool) -> None:
    events = [
        kind for kind, sent in zip(catalog.events, catalog.player_events, strict=True) if sent
    ]
    fields = catalog.public_fields[0] + catalog.own_fields
    for key, given, known, public in (
        ("event", request.events, catalog.events, events),
        ("field", request.fields, catalog.fields[0], fields),
        ("extra_field", request.extra_fields, catalog.fields[0], fields),
    ):
        for name in given or ():
            if name not in known:
                what = key.removeprefix("extra_")
                raise CommandError(f"{key}s: {unknown(what, name, known)}", "not_found")
            if for_player and name not in public:
                raise CommandError(f"{key}s: {quote(name)} is not sent to players", "forbidden")


def _find(state: Published, who: str | int) -> PublishedActor:
    if (actor := state.actor(who)) is None:
        raise CommandError(f"follow: there is no actor {quote(who)}", "not_found")
    return actor


def _own_actor(request: Subscribe, state: Published, player: str) -> PublishedActor:
    """If it is not there yet, the view is empty until it is."""
    actor = state.actor(player) or PublishedActor(0, (0, 0), player, "")
    if request.area is not None:
        raise CommandError("area: a player sees only round its own actor", "forbidden")
    for who in request.follow or ():
        if who not in (player, actor.handle >> SLOT_BITS):
            # An id may be the one that it had before a respawn. A client then follows nobody.
            code = "forbidden" if isinstance(who, str) else "not_found"
            raise CommandError(f"follow: this token is for {quote(player)} alone", code)
    return actor


class Subscription:
    __slots__ = (
        *("_followed", "_player", "_request", "_state", "due_at", "frame_owed", "interval"),
        *("pointer", "recovering", "seq", "view", "wants_events"),
    )

    def __init__(self, source: Source, request: Subscribe, seq: int, player: str | None) -> None:
        """Raises CommandError if the request names an unknown actor, field or event, or asks for
        more than this player may see."""
        self._request, self.seq, self._player = request, seq, player
        # True from when a full frame is owed until the connection has drained. A skip in that time
        # must not cause another full frame, or a slow client would only ever get full frames.
        self.recovering = False
        self.wants_events = request.events != []
        _check_names(request, source.catalog, player is not None)
        if player is None:
            self._followed = [_find(source.state, who) for who in request.follow or []]
        else:
            self._followed = [_own_actor(request, source.state, player)]
        self.interval = frame_interval(source.catalog.rate, request.rate)
        self.due_at = source.state.tick
        self._start_on(source)
        if request.rate and not math.isclose(
            rate := source.catalog.rate / self.interval, request.rate
        ):
            self.add_key("rate", rate)
        if player is not None and request.radius > source.players.radius:
            self.add_key("radius", source.players.radius)

    def add_key(self, key: str, value: object) -> None:
        """Adds a key to the next frame."""
        self.view.add_key(pack(key) + pack(value))

    def move_to(self, source: Source) -> None:
        """Restarts with a full frame, on a state whose actors have the same handles. It keeps its
        phase, or all clients' frames would from then on fall in the same tick."""
        self.due_at = source.state.tick - (self._state.tick - self.due_at) % self.interval
        self._start_on(source)

    def _start_on(self, source: Source) -> None:
        request, catalog, self._state = self._request, source.catalog, source.state
        view = self.view = View(source.state, request.encoding)
        self.pointer, radius = view.pointer, request.radius
        usual = catalog.usual_fields if request.fields is None else request.fields
        tables = [{*usual, *request.extra_fields}, *map(set, catalog.fields[1:])]
        kinds = bytes([WANTED["in_view"]]) * len(catalog.events)
        if self._player is not None:
            own = _mask(catalog.fields[0], tables[0].intersection(catalog.own_fields))
            view.set_player(self._player, own, source.players.sees == "senses")
            tables = list(map(set.intersection, tables, catalog.public_fields))
            kinds, radius = catalog.player_events, min(radius, source.players.radius)
        if (named := request.events) is not None:
            kinds = bytes(
                one * (kind in named) for kind, one in zip(catalog.events, kinds, strict=True)
            )
        for number, (known, wanted) in enumerate(zip(catalog.fields, tables, strict=True)):
            if wanted or not number:
                view.set_fields(number, _mask(known, wanted))
        view.set_events(kinds, self.seq)
        view.set_budget((request.budget or 0) / catalog.rate)
        if request.area is not None or request.follow is not None:
            view.limit(request.area)
        for actor in self._followed:
            view.follow(actor.handle, actor.position, radius)
        self.frame_owed = self.recovering = True

    def follow_in(self, loaded: Published) -> None:
        """Finds the followed actors in a loaded game: by name, or else as the very same actor. A
        load takes ids back, so an id alone proves nothing. The view stays where it was for an actor
        that is not there."""
        followed = []
        for was in self._followed:
            live = self._state.actor(was.handle >> SLOT_BITS) or was
            found = loaded.actor(was.name or was.handle >> SLOT_BITS)
            if found and not was.name and found._replace(position=live.position) != live:
                found = None
            followed.append(found or live._replace(handle=0))
        self._followed = followed

    def advance(self, tick: int) -> None:
        """Finds when the next frame is due. It keeps its beat even if ticks were passed over."""
        if tick >= self.due_at:
            self.due_at = tick + self.interval - (tick - self.due_at) % self.interval

    def skip(self, tick: int) -> None:
        if not self.recovering:
            self.view.reset()
        self.frame_owed = self.recovering = True
        self.advance(tick)
