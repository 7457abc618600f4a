"""The job of a worker that serves a live world's history, as a recording, to one client."""

import asyncio
import queue
from bisect import insort

from ...protocol.framing import PREFIX, VERSION, Message, unpack_either
from ..history.kept_recording import KeptRecording
from ..history.parent_pipe import ParentPipe
from ..history.ring import Kept
from ..history.worker import exit_with_workers
from ..storage.crash_marker import CrashMarker
from ..storage.replay import RECORDING_SNAPSHOT_SECONDS
from ..world import plugins
from .access import Tokens
from .clock import Clock
from .local_hub import OneWorld
from .loop import collect_garbage, run
from .maintenance import Maintenance
from .playback import Playback
from .session import Session
from .transcoding import as_json_at_once

# The first byte of a relayed message: whether the rest is JSON or msgpack.
TEXT, BINARY = b"t", b"b"
MAX_SNAPSHOTS = 64


class _Granted(Tokens):
    """The server has checked the client's token already."""

    def __init__(self, role: str) -> None:
        super().__init__(None, {})
        self._role = role

    def role_of(self, token: str | None) -> str:
        return self._role


class _Past(Playback):
    """A live world takes few snapshots. A long seek adds more, so that the next is quick."""

    _store: KeptRecording

    def _run_to(self, tick: int) -> None:
        replay, apart = self._replay, self.game.ticks(RECORDING_SNAPSHOT_SECONDS)
        # The first is only a little way back, since the next seek is likely to be near this one.
        stops = range(tick - apart // 2, replay.state.clock + apart // 2, -apart)
        for stop in reversed(stops[: max(MAX_SNAPSHOTS - len(self._snapshots), 0)]):
            replay.run_to(stop)
            self._started_from = self._store.add_snapshot(replay.state, replay.row)
            insort(self._snapshots, self._started_from, key=lambda info: info.tick)
        replay.run_to(tick)


class RelayedConnection:
    def __init__(
        self, maintenance: Maintenance, pipe: ParentPipe, as_text: bool, ref: object
    ) -> None:
        limits, self._pipe, self._as_text = maintenance.host.limits, pipe, as_text
        self.limit_messages(limits.message_bytes, limits.nesting)
        self.limit_buffer(limits.buffer_bytes)
        self._hello: Message | None = {"op": "hello", "version": VERSION, "ref": ref}
        self._congested = False
        front, self.counters = OneWorld(maintenance), maintenance.host.counters
        self._session, loop = Session(front, front.hub, self), asyncio.get_running_loop()
        pipe.on_message = lambda: loop.call_soon_threadsafe(self._session.readable)
        pipe.on_drained = lambda: loop.call_soon_threadsafe(self._drained)
        self._session.readable()

    def _drained(self) -> None:
        if self._congested:
            self._congested = False
            self._session.drained()

    def receive(self) -> Message | None:
        if hello := self._hello:
            self._hello = None
            return hello
        try:
            message = self._pipe.inbox.get_nowait()
        except queue.Empty:
            return None
        return unpack_either(message[1:], message.startswith(TEXT), self._nesting, self._max_bytes)

    def limit_messages(self, max_bytes: int, nesting: int | None) -> None:
        self._max_bytes, self._nesting = max_bytes, nesting

    def limit_buffer(self, max_bytes: int) -> None:
        self._max_unsent = max_bytes

    def send(self, messages: list[bytes]) -> None:
        for message in messages:
            self.send_pieces([message[PREFIX:]])

    def send_pieces(self, pieces: list[bytes]) -> None:
        lagging, packed = self.unsent(), b"".join(pieces)
        self._pipe.send(TEXT + as_json_at_once(packed) if self._as_text else BINARY + packed)
        if lagging and self.unsent() > self._max_unsent and not self._congested:
            self._congested = True
            self._session.congested()

    def unsent(self) -> int:
        return self._pipe.unsent

    def close(self) -> None:
        self._pipe.exit_when_sent()

    def abort(self) -> None:
        exit_with_workers()


def serve_past(
    pipe: ParentPipe,
    kept: Kept,
    world: str,
    name: str,
    plugin_sources: list[bytes],
    role: str,
    as_text: bool,
    ref: object,
) -> None:
    """`as_text` and `ref` are those of the client's hello."""
    recording = KeptRecording(kept, {"world": world})
    # A plugin's file may have been edited since the server loaded it.
    exact = plugin_sources == plugins.SOURCES

    async def serve() -> None:
        host = _Past(recording, exact, _Granted(role), CrashMarker(""), name)
        RelayedConnection(Maintenance(host, None, 0), pipe, as_text, ref)
        Clock().add(host)
        host.start(collect_garbage())
        await host.finished
        pipe.on_message = pipe.on_drained = lambda: None
        raise RuntimeError(f"the tick after {host.state.clock} failed")

    run(serve())
