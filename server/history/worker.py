"""Starts a process that replays history at a low priority, and exchanges messages with it.

A message is a 4-byte length and that many bytes. An empty one from the process only shows that it
is alive. `worker_main.py` is the other end.
"""

import asyncio
import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import Any, ClassVar

from ...protocol.framing import LENGTH
from .. import platforms
from ..world import plugins

PIECE_BYTES = 256 * 1024
# Seconds that a process has to end by itself, and to end those that it has started.
GRACE_SECONDS = 0.3
MAIN = f"{__package__}.worker_main"


class Worker:
    # The ids of the processes that this one has started, and has not yet seen end.
    running: ClassVar[set[int]] = set()

    def __init__(self, process: asyncio.subprocess.Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout
        self.running.add(process.pid)

    @classmethod
    async def start(cls) -> "Worker":
        """Raises OSError. Call `begin` next."""
        bundled = getattr(sys, "frozen", False)
        arguments = [platforms.HISTORY_FLAG] if bundled else ["-P", "-m", MAIN]
        return cls(
            await asyncio.create_subprocess_exec(
                sys.executable,
                *arguments,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                limit=PIECE_BYTES,
                **platforms.BACKGROUND,
            )
        )

    async def begin(self, job: str, *arguments: Any) -> None:
        """Has the process do one of `worker_main.JOBS`. Raises OSError."""
        await self.send(pickle.dumps((sys.path, plugins.LOADED, job)))
        # Pickle hands large bytes to a file as they are, so a history is never copied whole.
        pickle.dump(arguments, pieces := _Pieces(), pickle.HIGHEST_PROTOCOL)
        await self.send(*pieces)

    async def send(self, *pieces: bytes) -> None:
        """Sends one message, and waits while the process is behind. Raises OSError."""
        await self._write(LENGTH.pack(sum(map(len, pieces))))
        for piece in pieces:
            for at in range(0, len(piece), PIECE_BYTES):
                if at:
                    await asyncio.sleep(0)
                await self._write(piece[at : at + PIECE_BYTES])

    async def _write(self, data: bytes) -> None:
        if self._input.is_closing():
            raise BrokenPipeError("the process has ended")
        self._input.write(data)
        await self._input.drain()

    async def receive(self) -> bytes | None:
        """None once the process has ended."""
        try:
            while not (size := LENGTH.unpack(await self._output.readexactly(LENGTH.size))[0]):
                pass
            return await self._output.readexactly(size)
        except (asyncio.IncompleteReadError, OSError):
            return None

    async def close(self) -> None:
        self._input.close()
        try:
            await self._ended(GRACE_SECONDS)
        finally:
            if self._process.returncode is None:
                with suppress(ProcessLookupError):
                    self._process.kill()
            self.running.discard(self._process.pid)
        await self._ended(GRACE_SECONDS)

    async def _ended(self, seconds: float) -> None:
        with suppress(OSError):  # which a timeout is
            async with asyncio.timeout(seconds):
                while await self._output.read(PIECE_BYTES):
                    pass
                await self._process.wait()


class _Pieces(list[bytes]):
    def write(self, piece: bytes) -> None:
        self.append(bytes(piece))


def exit_with_workers() -> None:
    """Ends this process at once, from any thread, and first those that it has started."""
    for process in list(Worker.running):
        platforms.end_child(process)
    os._exit(0)
