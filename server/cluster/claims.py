"""Keeps the directory true to the worlds that a server has, whatever either has been through."""

import structlog

from ..worlds.closing import save_and_close
from ..worlds.hosted import Hosted
from ..worlds.letters import BrokerAwayError
from ..worlds.worlds import Worlds, name_taken
from .directory import Directory, Entry, broker_away

log = structlog.get_logger()


class Claims:
    def __init__(self, directory: Directory, worlds: Worlds) -> None:
        self._directory, self._worlds = directory, worlds
        # Set when the directory may have missed something.
        self.are_doubtful = True
        # The id of the server's data folder, if it has one.
        self.folder = ""

    def is_own(self, entry: Entry) -> bool:
        """Not if it is of another data folder, whose server had this name and may come back."""
        return entry.server == self._worlds.name and entry.folder in ("", self.folder)

    def entry_of(self, hosted: Hosted) -> Entry:
        plan = hosted.plan
        return Entry(hosted.id, self._worlds.name, plan.scenario, plan.key, plan.moves, self.folder)

    async def claim(self, hosted: Hosted) -> None:
        """For a new world. Raises CommandError."""
        try:
            is_ours = await self.assert_entry(hosted.name, self.entry_of(hosted))
        except BrokerAwayError:
            self.are_doubtful = True
            raise broker_away() from None
        if not is_ours:
            raise name_taken(hosted.name)

    async def assert_entry(self, name: str, own: Entry) -> bool:
        """Returns False if the name is another world's, or the world has moved on."""
        directory = self._directory
        while (entry := await directory.entry(name)) is None:
            if await directory.claim(name, own):
                return True
        if (entry.id, entry.server) == (own.id, own.server):
            # The server that gave a world up does not know the folder of the one that took it.
            if own.folder and not entry.folder:
                await directory.replace(name, entry, own)
            return True
        # A server with no data folder has new worlds after a restart, and its old ones are gone.
        if entry.moves < own.moves if entry.id == own.id else self.is_own(entry):
            await directory.replace(name, entry, own)
            return True
        return False

    async def release(self, hosted: Hosted) -> None:
        self.are_doubtful |= not hosted.id  # it could not be opened
        try:
            entry = await self._directory.entry(hosted.name)
            if entry and (entry.id, entry.server) == (hosted.id, self._worlds.name):
                await self._directory.release(hosted.name, entry)
        except BrokerAwayError:
            self.are_doubtful = True

    def _is_settled(self, hosted: Hosted) -> bool:
        is_listed = self._worlds.by_name.get(hosted.name) is hosted
        return is_listed and not hosted.ending and bool(hosted.live or hosted.has_failed)

    def note_listed(self, names: list[str]) -> None:
        missing = self._worlds.by_name.keys() - set(names)
        self.are_doubtful |= any(self._worlds.by_name[name].live for name in missing)

    async def mend(self) -> None:
        """Raises BrokerAwayError."""
        worlds, directory = self._worlds, self._directory
        for hosted in list(worlds.by_name.values()):
            is_known = hosted.id and self._is_settled(hosted)
            is_lost = is_known and not await self.assert_entry(hosted.name, self.entry_of(hosted))
            entry = await directory.entry(hosted.name) if is_lost else None
            if entry is None or not self._is_settled(hosted):
                continue
            if entry.id == hosted.id and entry.moves > hosted.plan.moves:
                log.error("a world has moved on, and its old copy is dropped", world=hosted.name)
                await worlds.discard(hosted, "has moved", frees_name=False)
            else:
                log.error("a world is closed, since another server has its name", world=hosted.name)
                save_and_close(worlds.by_name.pop(hosted.name), worlds.clock)
        for name in await directory.names():
            if self._lacks(name) and (entry := await directory.entry(name)):
                is_stale = self.is_own(entry) and self._lacks(name)
                if is_stale and entry == await directory.entry(name) and self._lacks(name):
                    await directory.release(name, entry)

    def _lacks(self, name: str) -> bool:
        return name not in self._worlds.by_name and name not in self._worlds.coming
