"""The scenarios that worlds may be made from. Each is read once, and its worlds share that."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...config.loading.faults import unknown
from ...config.loading.loader import LoadedScenario, shipped_scenarios
from ...systems.core import CommandError
from ..net.file_watcher import ScenarioFiles
from ..world.world import World


class SharedScenario:
    def __init__(self, source: str) -> None:
        self._source = source
        self.files = self._reader(try_builds=False)
        # None until it has been read, and after a reading has failed.
        self.loaded: LoadedScenario | None = None
        # What its running worlds have last been brought up to.
        self.applied: LoadedScenario | None = None

    def _reader(self, try_builds: bool) -> ScenarioFiles:
        read = partial(World._read, seed=None, npcs=None, try_builds=try_builds)
        return ScenarioFiles(self._source, read)

    def load(self, again: bool = False) -> LoadedScenario:
        """Raises ScenarioError."""
        if again or self.loaded is None or not self.files.are_as_read():
            self.loaded = None
            self.loaded = self.files.load()
            self.applied = self.applied or self.loaded
        return self.loaded

    def build(self, seed: int | None) -> World:
        """Raises ScenarioError."""

        def read(try_builds: bool) -> LoadedScenario:
            if try_builds:
                self.files = self._reader(try_builds)
            return World._seeded(self.load(again=try_builds), seed)

        return World._load(read, audit=False)


@dataclass(frozen=True)
class SeededFiles:
    """What one world of a shared scenario reloads."""

    shared: SharedScenario
    seed: int | None

    def load(self) -> LoadedScenario:
        return World._seeded(self.shared.load(), self.seed)


class Library:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder and folder.absolute()
        self._read: dict[str, SharedScenario] = {}

    def _sources(self) -> dict[str, str]:
        """The folder's come first, so that a scenario that we ship later hides none of them."""
        sources, folder = {name: name for name in shipped_scenarios()}, self._folder
        if folder:
            sources |= {path.parent.name: str(path) for path in folder.glob("*/scenario.toml")}
            sources |= {path.stem: str(path) for path in folder.glob("*.toml")}
        return sources

    def find(self, name: str) -> SharedScenario:
        """The name is only looked up, and never joined to a path. Raises CommandError."""
        sources = self._sources()
        if name not in sources:
            raise CommandError(f"scenario: {unknown('scenario', name, sources)}", "not_found")
        if sources[name] not in self._read:
            self._read[sources[name]] = SharedScenario(sources[name])
        return self._read[sources[name]]

    def name_of(self, source: str) -> str | None:
        """The name under which another server would find the scenario that `serve` was given."""
        given = Path(source).absolute()
        forms = source, str(given), f"{given}.toml", str(given / "scenario.toml")
        found = (name for name, one in self._sources().items() if one in forms)
        return next(found, None)
