"""Reads a served scenario's files, and notices when they change.

It polls each file by path. File system notifications would keep following a file or a folder that
has been replaced, and some mounts send none.
"""

from collections.abc import Callable
from math import inf
from pathlib import Path
from time import monotonic

from ...config import ScenarioError
from ...config.loading.loader import LoadedScenario, shipped_scenarios
from ..platforms import thread_time

# An empty or missing file is assumed to be half written for this many polls.
HALF_WRITTEN_POLLS = 8
# The share of the server's time that may go to retrying a load that failed.
RETRY_SHARE = 0.02
# A file's size, device, inode and times; or None if the file cannot be reached.
Stamp = tuple[int, ...] | None


def _stamp(path: Path) -> Stamp:
    try:
        now = path.stat()
    except (OSError, ValueError):
        return None
    return now.st_size, now.st_dev, now.st_ino, now.st_mtime_ns, now.st_ctime_ns


class ScenarioFiles:
    def __init__(self, scenario: str, read: Callable[[str], LoadedScenario]) -> None:
        self._scenario, self._read = scenario, read
        # An absolute path, because the working directory may be removed and created again.
        self._absolute = (
            scenario if scenario in shipped_scenarios() else str(Path(scenario).absolute())
        )
        self._files: list[Path] = []
        # The files' stamps at the last load, and at the last poll.
        self._read_as: dict[Path, Stamp] = {}
        self._seen: dict[Path, Stamp] = {}
        self._unchanged_polls, self._retry_at = 0, inf

    def load(self) -> LoadedScenario:
        """Loads the scenario, and notes which files to watch. Raises ScenarioError."""
        before = {path: _stamp(path) for path in self._read_as}
        watched, began, self._retry_at = self._files, thread_time(), inf
        try:
            loaded = self._read(self._absolute if self._files else self._scenario)
            watched = self._files = [path.absolute() for path in loaded.files]
        except ScenarioError as error:
            watched = [*watched, *(Path(fault.file).absolute() for fault in error.faults)]
            self._retry_at = monotonic() + max((thread_time() - began) / RETRY_SHARE, 1)
            raise
        finally:
            self._read_as = {path: before.get(path) or _stamp(path) for path in watched}
        return loaded

    def are_as_read(self) -> bool:
        return all(_stamp(path) == stamp for path, stamp in self._read_as.items())

    def have_changed(self) -> bool:
        """True once the files have changed, and have then stayed the same for one poll."""
        now = {path: _stamp(path) for path in self._read_as}
        self._unchanged_polls, self._seen = (
            self._unchanged_polls + 1 if now == self._seen else 0,
            now,
        )
        if now == self._read_as:
            # Retry a failed load anyway: the fix may be a new file, which is not being watched.
            return monotonic() > self._retry_at
        unfinished = any(not (now.get(path) or (0,))[0] for path in self._files)
        return self._unchanged_polls >= (HALF_WRITTEN_POLLS if unfinished else 1)
