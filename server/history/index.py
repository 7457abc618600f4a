"""The index of a recording, which a worker makes when it is first needed."""

import asyncio
import pickle
from collections import deque
from pathlib import Path

import structlog

from ...config.schema.settings import MEGABYTE
from ..storage.replay import Recording
from ..storage.store import SnapshotInfo, Store
from .indexer import PROGRESS, Progress, Stretch
from .spans import Span
from .timeline import Known
from .worker import Worker

# Indexing stops at this size, and the rest of the recording becomes a gap.
MAX_BYTES = 512 * MEGABYTE
# Seconds without news after which the worker counts as stuck in its stretch.
STUCK_SECONDS = 120
# After this many workers in a row have failed with nothing to show, no other is tried.
MAX_FAILURES = 3
log = structlog.get_logger()


class Index:
    def __init__(
        self, recording: Recording, snapshots: list[SnapshotInfo], last: int, exact: bool
    ) -> None:
        # A history is searched for what has just happened, so its newest stretch comes first.
        on_disk = isinstance(recording, Store)
        self._source: Path | Recording = (
            recording.path.absolute() if isinstance(recording, Store) else recording
        )
        self._world, self._exact = recording.metadata["world"], exact
        self._first, self._last = snapshots[0].tick, last
        ends = [*((one.tick, one.after) for one in snapshots[1:]), (last, None)]
        stretches = [Stretch(at, one, *ends[at]) for at, one in enumerate(snapshots)]
        self._left = deque(stretches if on_disk else reversed(stretches))
        self._spans: list[list[Span]] = [[] for _ in stretches]
        self._gaps: list[tuple[int, int]] = []
        # The clock that the present stretch has reached, and the ticks and bytes so far.
        self._reached, self._ticks, self.size = self._left[0].start.tick, 0, 0

    def known(self) -> Known:
        share = min(self._ticks / max(self._last - self._first, 1), 0.999) if self._left else 1.0
        spans = [span for stretch in self._spans for span in stretch]
        gaps: list[tuple[int, int]] = []
        for first, last in sorted(self._gaps):
            gaps.append((gaps.pop()[0] if gaps and gaps[-1][1] >= first else first, last))
        return Known(spans, self._first, self._last, round(share, 4), gaps)

    async def build(self) -> None:
        failures, error = 0, ""
        while self._left and failures < MAX_FAILURES and self.size < MAX_BYTES:
            before = self._ticks
            try:
                error = await self._run_worker()
            except OSError as failure:
                error = str(failure) or "the replay was stuck"
            failures = failures + 1 if self._ticks == before else 0
            if self._left:
                self._take(Progress([], self._reached, True, error))
        while self._left:
            self._take(Progress([], self._reached, True, error), quietly=True)

    async def _run_worker(self) -> str:
        """Returns why it stopped, for when stretches are left."""
        worker = await Worker.start()
        try:
            await worker.begin("index", self._source, self._world, list(self._left), self._exact)
            while self._left and self.size < MAX_BYTES:
                async with asyncio.timeout(STUCK_SECONDS):
                    message = await worker.receive()
                if message is None or not message.startswith(PROGRESS):
                    return message[1:].decode() if message else "the replay ended its process"
                self._take(pickle.loads(message[1:]))
            return f"the index has reached its limit of {MAX_BYTES // MEGABYTE} MB"
        finally:
            await worker.close()

    def _take(self, progress: Progress, quietly: bool = False) -> None:
        stretch = self._left[0]
        self._spans[stretch.number] += progress.spans
        self.size += sum(span.size for span in progress.spans)
        self._ticks += max(progress.reached - self._reached, 0)
        self._reached = progress.reached
        if progress.error is not None:
            self._gaps.append((progress.reached, stretch.last))
            if not quietly:
                log.warning(
                    "some ticks cannot be indexed", ticks=self._gaps[-1], why=progress.error
                )
        if progress.done:
            self._left.popleft()
            self._reached = self._left[0].start.tick if self._left else self._last
