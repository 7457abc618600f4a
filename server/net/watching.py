"""A served scenario's files: reading them, and noticing that they have changed.

It looks at each by its name, again and again. The system's notices would follow a file or a folder
that has been replaced, and some mounts give none.
"""

from collections.abc import Callable
from math import inf
from pathlib import Path
from time import monotonic

import xxhash

from ...config import ScenarioError
from ...config.loading.loader import Loaded, shipped_scenarios

# A file that is empty is taken to be half written, for so many looks.
PATIENCE = 8
# Of the server's time, for reading again what could not be read.
RETRY_SHARE = 0.02
# Its size, device, inode and times; or None, if it cannot be reached.
Stamp = tuple[int, ...] | None


def _stamp(path: Path) -> Stamp:
    try:
        now = path.stat()
    except (OSError, ValueError):
        return None
    return now.st_size, now.st_dev, now.st_ino, now.st_mtime_ns, now.st_ctime_ns


def _cells(loaded: Loaded) -> int:
    grid, glyphs = loaded.grid, "".join(loaded.scenario.map.legend)
    text = f"{grid.width} {glyphs}".encode()
    return xxhash.xxh3_64_intdigest(text + grid.terrains + (grid.heights or b""))


class ScenarioFiles:
    def __init__(self, scenario: str, read: Callable[[str], Loaded]) -> None:
        self._scenario, self._read = scenario, read
        # The working folder may be removed and made again.
        self._whole = (
            scenario if scenario in shipped_scenarios() else str(Path(scenario).absolute())
        )
        self._first_cells: int | None = None
        self._files: list[Path] = []
        # As they were when last read, and at the last look.
        self._read_as: dict[Path, Stamp] = {}
        self._seen: dict[Path, Stamp] = {}
        self._steady, self._retry_at = 0, inf

    def load(self) -> Loaded:
        """Raises ScenarioError."""
        before = {path: _stamp(path) for path in self._read_as}
        watched, began, self._retry_at = self._files, monotonic(), inf
        try:
            loaded = self._read(self._whole if self._files else self._scenario)
            watched = self._files = [path.absolute() for path in loaded.files]
        except ScenarioError as error:
            watched = [*watched, *(Path(fault.file).absolute() for fault in error.faults)]
            self._retry_at = monotonic() + max((monotonic() - began) / RETRY_SHARE, 1)
            raise
        finally:
            self._read_as = {path: before.get(path) or _stamp(path) for path in watched}
        if self._first_cells is None:
            self._first_cells = _cells(loaded)
        return loaded

    def cells_differ(self, loaded: Loaded) -> bool:
        """From those that the world began with."""
        return _cells(loaded) != self._first_cells

    def have_changed(self) -> bool:
        """True once they have also been still since the last call."""
        now = {path: _stamp(path) for path in self._read_as}
        self._steady, self._seen = self._steady + 1 if now == self._seen else 0, now
        if now == self._read_as:
            # What mends a fault may be a file that was never read, since it was not there.
            return monotonic() > self._retry_at
        unfinished = any(not (now.get(path) or (0,))[0] for path in self._files)
        return self._steady >= (PATIENCE if unfinished else 1)
