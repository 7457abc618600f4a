"""One client of a load test: it has a player, follows it, moves it and fights."""

import asyncio
import re
from collections import deque
from struct import Struct
from time import perf_counter

from ....protocol.framing import PREFIX, BrokenFrameError, Message, pack
from .connection import Connection, framed
from .endpoints import Endpoint
from .keeper import FULL_HEALTH, PLAYER, Keeper
from .readers import BinaryReader, PlainReader
from .settings import LoadSettings
from .stats import Stats
from .walking import Ground, Walker

# The metres past its radius that a check asks for, and the seconds that a player outlasts a client.
MARGIN, GRACE = 10.0, 5.0
STRIKES_EVERY = 10
# A refused `place` says only in its message where the player is.
STAYS = re.compile(r"stays at \[([^,]+), ([^,\]]+)")
# A report, as the bytes before x, x and y as msgpack's doubles, and the bytes after them.
MOVE, DOUBLE = Struct(">BdBd"), 0xCB


class Bot(Connection):
    def __init__(
        self, load: LoadSettings, stats: Stats, endpoint: Endpoint, ground: Ground, number: int
    ) -> None:
        super().__init__(load, stats, endpoint)
        self.reader: BinaryReader | PlainReader = (
            PlainReader(stats, number < load.mirrors)
            if load.encoding == "plain"
            else BinaryReader(stats.tally)
        )
        self.walker = Walker(ground, load.commands, STRIKES_EVERY - 1)
        self.player: int | None = None
        # With a keeper, it has a player's token.
        self.keeper: Keeper | None = None
        self.unanswered = deque[float]()
        # The first bot strikes at once, so that the shortest test has an answer to time.
        self._steps_left = number % STRIKES_EVERY
        self._dead, self._reports, self._checks_due = False, load.moves == "report", 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.reader.restart()
        self.unanswered.clear()
        self._checks_due = self.reader.checks
        super().connection_made(transport)

    def fail(self, reason: str) -> None:
        self.stats.counts["dropped"] += not self.lost
        self.stats.fault = self.stats.fault or reason
        super().fail(reason)

    def data_received(self, data: bytes) -> None:
        try:
            for message in self.reader.read(data):
                self._take(message)
        except (ValueError, BrokenFrameError) as error:
            self.fail(f"the server's bytes cannot be read: {error}")

    def _take(self, message: Message) -> None:
        ref, failed = message.get("ref"), message["op"] == "error"
        if ref == "play":
            self._take_outcome(message)
        elif ref == "report":
            self.stats.counts["refused_reports"] += 1
            self._correct(message.get("at"))
        elif message["op"] == "welcome" or (failed and ref == "own"):
            self._join(is_new=failed or not self.player)
        elif failed:
            self.fail(f"{message['code']}: {message['message']}")
        elif ref in ("own", "spawn"):
            self._take_player(message["result"]["id"])

    def _take_outcome(self, answer: Message) -> None:
        if self.unanswered:
            self.stats.latencies[int((perf_counter() - self.unanswered.popleft()) * 10_000)] += 1
        if answer["op"] == "error":
            self.stats.counts["refused"] += 1
            self._dead |= "is dead" in answer["message"]
            if stays := STAYS.search(answer["message"]):
                self._correct([float(stays[1]), float(stays[2])])

    def _correct(self, at: list[float] | None) -> None:
        """Goes on from where the server has the player, in another direction."""
        if at:
            self.walker.heading += 180
            self.walker.put((at[0], at[1]))
            self._prepare_report()

    def _join(self, is_new: bool) -> None:
        terms = {"on_close": "remove", "grace": GRACE if self.load.churn else 0}
        if self.keeper and self.player:
            self._take_player(self.player)
        elif is_new:
            self.walker.start_anywhere()
            spawn = PLAYER | {"at": (self.walker.x, self.walker.y)}
            self._write(framed({"op": "command", "ref": "spawn", "command": spawn, "own": terms}))
        else:
            self._write(framed({"op": "own", "ref": "own", "actor": self.player, **terms}))

    def _take_player(self, player: int) -> None:
        is_back, self.player, self.joined = self.joined, player, True
        if is_back:
            self.subscribe()

    def subscribe(self) -> None:
        load, player, self.playing = self.load, self.player, True
        assert player
        self.reader.follow(player, load.radius, self.keeper is not None)
        self._strike = self._command(do="strike")
        self._prepare_report()
        view = {"follow": player, "radius": load.radius, "rate": load.rate, "budget": load.budget}
        stream = {"encoding": load.encoding, "since": self.reader.seq}
        self._write(framed({"op": "subscribe", **view, **stream}))

    def _command(self, **fields: object) -> bytes:
        return framed({"op": "command", "ref": "play", "command": fields | {"actor": self.player}})

    def _prepare_report(self) -> None:
        """Packs what stays the same for a whole leg."""
        walker = self.walker
        self._after = pack([None, walker.heading, walker.vx, walker.vy])[1:]
        size = MOVE.size + len(self._after)
        before = pack({"op": "report", "places": [[self.player, *[None] * 6]]})[:-6]
        self._before = (len(before) + size).to_bytes(PREFIX) + before

    def play(self) -> None:
        walker = self.walker
        if self._steps_left and not self._dead:
            self._steps_left -= 1
            walker.step()
            if self._reports:
                at = MOVE.pack(DOUBLE, walker.x, DOUBLE, walker.y)
                self._write(self._before + at + self._after)
                return
            pose = {"at": (walker.x, walker.y), "velocity": (walker.vx, walker.vy)}
            command = self._command(do="place", heading=walker.heading, **pose)
        elif self._dead:
            self._dead = False
            if self.keeper and self.player:
                self.keeper.dead.add(self.player)
                return
            command = self._command(do="set", health=FULL_HEALTH)
        else:
            command, self._steps_left = self._strike, STRIKES_EVERY - 1
            walker.turn()
            self._prepare_report()
        self.unanswered.append(perf_counter())
        self._write(command)

    def count_unanswered(self) -> None:
        """Counts each unanswered command with the time that it has waited so far."""
        self.stats.latencies.update(int((perf_counter() - at) * 10_000) for at in self.unanswered)
        self.unanswered.clear()

    @property
    def awaits_check(self) -> bool:
        return self.playing and self.reader.checks < self._checks_due

    def ask_for_check(self) -> None:
        """Asks for a frame and the true state of the same tick, to compare with the mirror."""
        x, y, reach = self.walker.x, self.walker.y, self.load.radius + MARGIN
        query: Message = {"op": "query", "ref": "check", "what": "actors", "after_frame": True}
        if not self.keeper:
            query["area"] = [x - reach, y - reach, x + reach, y + reach]
        self._checks_due += 1
        self._write(framed(query))
