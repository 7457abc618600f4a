"""One client of a load test: it owns a player, follows it, moves it and fights."""

import asyncio
import math
import random
import socket
import ssl
from collections import Counter, deque
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, cast

from ....protocol import Mirror
from ....protocol.framing import Decoder, Message, pack, with_length
from ....protocol.packed import Reader, Unpacker

# In order: metres, metres, metres a second, and seconds.
TOLERANCE, MARGIN, WALK, GRACE = 0.0101, 10.0, 1.5, 5.0
ANGLES, ANGLE_TOLERANCE = ("heading", "look"), 0.72
STRIKES_EVERY = 10
STALLED_BUFFER = 4096


@dataclass(frozen=True)
class LoadSettings:
    address: str
    token: str | None
    tls: ssl.SSLContext | None
    clients: int
    seconds: float
    rate: float
    commands: float
    radius: float
    encoding: str
    mirrors: int
    stalled: int
    churn: float


@dataclass
class Stats:
    counts: Counter[str] = field(default_factory=Counter)
    # A histogram in tenths of a millisecond, so that a long test takes no more memory.
    latencies: Counter[int] = field(default_factory=Counter)
    tick: int = 0


def _agrees(name: str, own: Any, true: Any) -> bool:
    if not isinstance(true, float):
        return bool(own == true)
    if name in ANGLES:
        return bool(abs((own - true + 180) % 360 - 180) <= ANGLE_TOLERANCE)
    return bool(abs(own - true) <= TOLERANCE)


def mirror_matches(mirror: Mirror, truth: list[Message], centre: Message, radius: float) -> bool:
    """Whether the mirror has every actor in range, none out of range, and the right fields."""
    for actor in truth:
        away, own = (
            math.hypot(actor["x"] - centre["x"], actor["y"] - centre["y"]),
            mirror.actors.get(actor["id"]),
        )
        if away < radius - TOLERANCE if own is None else away > radius + 1 + TOLERANCE:
            return False
        if own and not all(_agrees(name, own[name], value) for name, value in actor.items()):
            return False
    return mirror.actors.keys() <= {actor["id"] for actor in truth}


class Bot(asyncio.Protocol):
    def __init__(
        self,
        load: LoadSettings,
        stats: Stats,
        places: list[tuple[float, float]],
        keeps_mirror: bool,
        stalls: bool,
    ) -> None:
        self.load, self.stats, self.stalls = load, stats, stalls
        self._places, self.mirror = places, Mirror() if keeps_mirror else None
        self.player: int | None = None
        self.playing = self.leaving = False
        self._at, self._heading, self._turns = (
            random.choice(places),
            random.uniform(0, math.tau),
            random.randrange(STRIKES_EVERY),
        )
        self._seq: int | None = None
        self._dead = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._decoder, self.unanswered, self.leaving = Decoder(), deque[float](), False
        self._send({"op": "hello", "version": 1, "token": self.load.token})

    def connection_lost(self, error: Exception | None) -> None:
        self.playing = False
        if not self.leaving:
            self.stats.counts["stalled_dropped" if self.stalls else "dropped"] += 1

    def count_unanswered(self) -> None:
        """Counts each unanswered command with the time that it has waited so far."""
        self.stats.latencies.update(int((perf_counter() - at) * 10_000) for at in self.unanswered)

    def leave(self) -> None:
        self.playing, self.leaving = False, True
        self.transport.abort()

    def _send(self, *messages: Message) -> None:
        self.transport.write(b"".join([with_length(pack(message)) for message in messages]))

    def data_received(self, data: bytes) -> None:
        self._decoder.feed(data)
        while (message := self._decoder.next()) is not None:
            if message["op"] == "frame":
                self._take_frame(message)
            elif message["ref"] == "play":
                self.stats.latencies[
                    int((perf_counter() - self.unanswered.popleft()) * 10_000)
                ] += 1
                if message["op"] == "error":
                    self.stats.counts["refused"] += 1
                    self._dead |= "is dead" in message["message"]
                elif at := message["result"].get("at"):
                    self._at = at
            else:
                self._take_answer(message)
        self.stats.counts["bytes"] += len(data)

    def _take_answer(self, message: Message) -> None:
        terms, load = {"on_close": "remove", "grace": GRACE if self.load.churn else 0}, self.load
        if message["op"] == "welcome" and self.stalls:
            self.transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_RCVBUF, STALLED_BUFFER
            )
            self._send({"op": "subscribe", "encoding": load.encoding})
            self.transport.pause_reading()
            self.playing = True
        elif message["op"] == "welcome" and self.player:
            self._unpacker = Unpacker(message)
            self._send({"op": "own", "ref": "own", "actor": self.player, **terms})
        elif message["op"] == "welcome" or (message["op"] == "error" and message["ref"] == "own"):
            self._unpacker = Unpacker(message) if message["op"] == "welcome" else self._unpacker
            self._at = random.choice(self._places)
            spawn = {"do": "spawn", "type": "player", "side": "players", "at": self._at}
            self._send({"op": "command", "ref": "spawn", "command": spawn, "own": terms})
        elif message["op"] == "error":
            self.transport.abort()
        elif message["ref"] in ("own", "spawn"):
            self.player, self.playing = message["result"]["id"], True
            self._subscribe()
        elif message["ref"] == "check":
            self._check(message)

    def _subscribe(self) -> None:
        load = self.load
        self._send(
            {
                "op": "subscribe",
                "follow": self.player,
                "radius": load.radius,
                "rate": load.rate,
                "encoding": load.encoding,
                "since": self._seq,
            }
        )

    def _take_frame(self, frame: Message) -> None:
        counts = self.stats.counts
        counts["frames"] += 1
        counts["events"] += len(frame["events"])
        counts["missed"] += frame.get("missed", 0)
        self._seq, self.stats.tick = frame["seq"], max(frame["tick"], self.stats.tick)
        if "packed" in frame:
            reader = Reader(frame["packed"])
            for _ in reader.new_words():
                pass
            for table, part, count, section in reader.sections():
                if table == 0 and part == "changed":
                    counts["changed"] += count
                    counts["changed_bytes"] += section
                if table or part == "changed":
                    break
        elif frame["changed"]:
            counts["changed"] += len(frame["changed"])
            counts["changed_bytes"] += len(pack(frame["changed"]))
        if self.mirror is not None:
            self.mirror.apply(self._unpacker.expand(frame))

    def play(self) -> None:
        self._turns += 1
        command: dict[str, object]
        if self._dead:
            command, self._dead = {"do": "set", "actor": self.player, "health": 100}, False
        elif self._turns % STRIKES_EVERY == 0:
            command = {"do": "strike", "actor": self.player}
            self._heading += random.uniform(-1, 1)
        else:
            x, y = math.cos(self._heading) * WALK, math.sin(self._heading) * WALK
            at = self._at[0] + x / self.load.commands, self._at[1] + y / self.load.commands
            command = {
                "do": "place",
                "actor": self.player,
                "at": at,
                "velocity": (x, y),
                "heading": math.degrees(self._heading),
            }
        self.unanswered.append(perf_counter())
        self._send({"op": "command", "ref": "play", "command": command})

    def ask_for_check(self) -> None:
        """Asks for a frame and the true state of the same tick, to compare with the mirror."""
        (x, y), reach = self._at, self.load.radius + MARGIN
        area = [x - reach, y - reach, x + reach, y + reach]
        self._send(
            {"op": "query", "ref": "check", "what": "actors", "area": area, "after_frame": True}
        )

    def _check(self, answer: Message) -> None:
        truth, counts = answer["result"], self.stats.counts
        centre = next((actor for actor in truth if actor["id"] == self.player), None)
        counts["checked_mirrors"] += 1
        counts["wrong_mirrors"] += not (
            self.mirror and centre and mirror_matches(self.mirror, truth, centre, self.load.radius)
        )
