"""The job of a worker that replays a recording, and sends its spans to the server."""

import pickle
import time
from pathlib import Path
from typing import Any, NamedTuple

from ..storage.crash_marker import CrashMarker
from ..storage.journal import Entry, replaces_world
from ..storage.replay import Recording, Replay
from ..storage.store import SnapshotInfo, StorageError, Store
from ..world.collector import Collector
from .event_blocks import BlockWriter
from .observer import Observer
from .parent_pipe import ParentPipe
from .spans import Span

# A long stretch is sent in spans of at most this many ticks, or seconds of work.
SPAN_TICKS, SPAN_SECONDS = 3000, 1.0
REMEMBERED_ACTORS = 20_000
MAX_UNSENT_BYTES, PAUSE_SECONDS = 8 << 20, 0.05
# The first byte of a message with a `Progress`.
PROGRESS = b"p"


class Stretch(NamedTuple):
    """From a snapshot to the next, or to the end."""

    number: int
    start: SnapshotInfo
    last: int
    last_row: int | None


class Progress(NamedTuple):
    """About the first stretch that is not yet done."""

    spans: list[Span]
    # The clock up to which it is known.
    reached: int
    done: bool
    error: str | None = None


class _ObservedReplay(Replay):
    def __init__(self, recording: Recording, stretch: Stretch) -> None:
        super().__init__(recording, stretch.start, CrashMarker(""))
        if stretch.number:  # any events that wait in the snapshot are the earlier stretch's
            self.state.world._step(0)
        self._observer = Observer(self.state, REMEMBERED_ACTORS)
        self._blocks, self._spans = BlockWriter(), list[Span]()

    def _apply(self, entry: Entry) -> None:
        if replaces_world(entry):
            self._step(0)
        world = self.state.world
        super()._apply(entry)
        if self.state.world is not world:
            self._end_span()
            self._observer = Observer(self.state, REMEMBERED_ACTORS)

    def _step(self, ticks: int) -> None:
        batch = self.state.world._step(ticks)
        self._blocks.add(batch, self._observer)
        self._observer.mark(batch)

    def _end_span(self) -> None:
        self._blocks.flush(self._observer.span)
        self._spans.append(self._observer.end_span())

    def index(self, stretch: Stretch) -> Progress:
        """Goes on for a while."""
        until = min(stretch.last, self.state.clock + SPAN_TICKS)
        deadline = time.monotonic() + SPAN_SECONDS
        self.catch_up(stretch.last_row)
        while self.state.clock < until and time.monotonic() < deadline:
            self._observer.scan()
            self._step(1)
            self.catch_up(stretch.last_row)
        if (done := self.state.clock >= stretch.last) and stretch.last_row is None:
            self._observer.scan()
        self._step(0)
        return self.progress(done)

    def progress(self, done: bool) -> Progress:
        self._end_span()
        self._observer.begin_span()
        spans, self._spans = self._spans, []
        return Progress(spans, self.state.clock, done)


def _open(source: Path | Recording, world: Any) -> Recording:
    recording = Store(source) if isinstance(source, Path) else source
    if recording.metadata["world"] != world:
        raise StorageError(f"{source}: has been replaced by another recording")
    return recording


def index_recording(
    pipe: ParentPipe, source: Path | Recording, world: Any, stretches: list[Stretch], exact: bool
) -> None:
    """If the replay is `exact`, a stretch that follows the last needs no snapshot."""
    recording, collector = _open(source, world), Collector()
    replay, following = None, None
    for stretch in stretches:
        progress = Progress([], stretch.start.tick, False)
        while not progress.done:
            try:
                if replay is None or following != stretch.number:
                    replay, following = _ObservedReplay(recording, stretch), stretch.number
                progress = replay.index(stretch)
            except Exception as error:
                replay = None
                progress = Progress([], progress.reached, True, str(error) or repr(error))
            pipe.send(PROGRESS + pickle.dumps(progress))
            collector.between_ticks()
            while pipe.unsent > MAX_UNSENT_BYTES:
                time.sleep(PAUSE_SECONDS)
        following = stretch.number + 1 if exact else None
