"""Reads one client's connection: counts its frames, keeps its mirror, and checks that."""

import math
from collections.abc import Iterable
from typing import Any

import msgpack

from ....native.frame_reader import FrameReader
from ....protocol import Mirror
from ....protocol.framing import PREFIX, Decoder, Message, pack
from .stats import Stats

# As in native/reader/check.inc. Plain frames are not rounded, so one tolerance serves.
TOLERANCE, LINGER = 0.0101, 1.0


class BinaryReader(FrameReader):
    """For `compact` and `packed`."""

    def read(self, data: bytes) -> Iterable[Message]:
        """The messages other than frames and answers to checks. Raises ValueError."""
        if not (others := self.feed(data)):
            return ()
        try:
            return (msgpack.unpackb(others),)
        except msgpack.ExtraData:
            unpacker = msgpack.Unpacker()
            unpacker.feed(others)
            return unpacker


def _agrees(own: Any, true: Any) -> bool:
    return bool(abs(own - true) <= TOLERANCE if isinstance(true, float) else own == true)


class PlainReader:
    """The same for `plain`, which the C client does not read."""

    def __init__(self, stats: Stats, keeps_mirror: bool) -> None:
        self._tally, self._mirror = stats.tally.pointer, Mirror() if keeps_mirror else None
        self.seq: int | None = None
        self.checks, self.fault, self._event_seq = 0, "", 0

    def restart(self) -> None:
        self._decoder = Decoder()

    def follow(self, actor: int, radius: float, is_player: bool) -> None:
        self._actor, self._radius, self._is_player = actor, radius, is_player

    def read(self, data: bytes) -> Iterable[Message]:
        self._decoder.feed(data)
        self._tally.bytes += len(data)
        while (message := self._decoder.next()) is not None:
            if message["op"] == "frame":
                self._take_frame(message)
            elif message["op"] == "result" and message["ref"] == "check":
                self._check(message)
            else:
                yield message

    def _take_frame(self, frame: Message) -> None:
        tally = self._tally
        tally.frames += 1
        tally.events += len(frame["events"])
        tally.missed += frame.get("missed", 0)
        self.seq, tally.tick = frame["seq"], max(frame["tick"], tally.tick)
        self._radius = frame.get("radius", self._radius)
        for event in frame["events"]:
            tally.disordered += event["seq"] <= self._event_seq
            self._event_seq = event["seq"]
        if frame["changed"]:
            tally.changed += len(frame["changed"])
            tally.changed_bytes += len(pack(frame["changed"]))
        if self._mirror is not None:
            self._mirror.apply(frame)

    def _check(self, answer: Message) -> None:
        self.checks += 1
        self._tally.bytes -= PREFIX + len(pack(answer))
        self._tally.checked_mirrors += 1
        if wrong := self._wrong_actor({actor["id"]: actor for actor in answer["result"]}):
            self._tally.wrong_mirrors += 1
            self.fault = f"the mirror of actor {self._actor}: actor {wrong} is wrong"

    def _wrong_actor(self, truth: dict[int, Message]) -> int | None:
        """An actor that is missing, is out of range or has a wrong field."""
        if self._mirror is None or (centre := truth.get(self._actor)) is None:
            return self._actor
        for id, actor in (self._mirror.actors | truth).items():
            own = self._mirror.actors.get(id)
            past = math.hypot(actor["x"] - centre["x"], actor["y"] - centre["y"]) - self._radius
            if own is None:
                is_right = past >= -TOLERANCE
            elif id in truth:
                is_right = all(_agrees(own[name], value) for name, value in actor.items())
            else:  # a player's list lacks the actors that linger
                is_right = self._is_player and past >= -TOLERANCE
            if not is_right or (own is not None and past > LINGER + TOLERANCE):
                return id
        return None
