"""Compresses a saved world, and proves that it loads, in another process while ticks go on.

A forked process already has the world. Without fork, the server copies the world's state, which
holds up its loop, and sends the copy to a second process that it keeps for this.
"""

import asyncio
import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import IO, Any

import structlog

from .. import platforms
from ..world import plugins, snapshot
from ..world.world import World
from .store import StorageError

# Seconds after which the other process counts as stuck, and is ended.
TIMEOUT = 600
SIZE_BYTES = 8
# Takes what `World.save` gives, and some details. It must be a function at a module's top level.
Finish = Callable[[bytes, Any], bytes]
log = structlog.get_logger()


def _send(pipe: IO[bytes], pieces: Sequence[bytes | bytearray]) -> None:
    pipe.write(sum(map(len, pieces)).to_bytes(SIZE_BYTES))
    for piece in pieces:
        pipe.write(piece)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(prefix := pipe.read(SIZE_BYTES))
    if len(prefix) < SIZE_BYTES or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def _logging_failure(work: Callable[[], bytes], briefly: bool = False) -> bytes | None:
    try:
        return work()
    except Exception as error:
        if briefly:
            log.warning("a snapshot for the history could not be made", error=repr(error))
        else:
            log.exception("a snapshot could not be made")
        return None


def _finish(job: bytes, state: bytes) -> bytes:
    finish, details, envelope = pickle.loads(job)
    encoded: bytes = finish(snapshot.seal(state, envelope), details)
    return encoded


class _SecondProcess:
    """Its methods block. It ends when the server does, because its input then closes."""

    def __init__(self) -> None:
        """Raises OSError or EOFError if the process does not start, or cannot load a plugin."""
        bundled = getattr(sys, "frozen", False)
        arguments = [platforms.ENCODER_FLAG] if bundled else ["-P", "-m", __name__]
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            **platforms.DETACHED,
        )
        self.ask([pickle.dumps((sys.path, plugins.LOADED))])

    def ask(self, *messages: Sequence[bytes | bytearray]) -> Any:
        """Raises OSError or EOFError, and the process has then ended."""
        process = self.process
        assert process.stdin and process.stdout
        (timer := threading.Timer(TIMEOUT, process.kill)).start()
        try:
            for message in messages:
                _send(process.stdin, message)
            return pickle.loads(_receive(process.stdout))
        except (OSError, EOFError):
            self.close()
            raise
        finally:
            timer.cancel()

    def close(self) -> None:
        with suppress(OSError), self.process:
            self.process.kill()


class Encoder:
    def __init__(self, forks: bool | None = None, copies_below: int = 0) -> None:
        """A world with fewer actors than `copies_below` is copied even if the system can fork: in a
        process that holds many worlds, a fork costs more."""
        self.forks = platforms.can_fork() if forks is None else forks
        self._copies_below = copies_below
        self._second: _SecondProcess | None = None
        self._turn = threading.Lock()

    def begin(
        self, world: World, finish: Finish, details: Callable[[], Any], background: bool = False
    ) -> Awaitable[bytes]:
        """Gives `finish(world.save(), details())` for the world as it is at this call. The call
        and its result both raise StorageError. Work in the `background` has a low priority."""
        try:
            if self.forks and len(world._game.actors) >= self._copies_below:
                work = partial(
                    _logging_failure, lambda: finish(world.save(), details()), background
                )
                child = platforms.fork(work, TIMEOUT, platforms.FORK_NICENESS * background)
                return self._await_child(child)
            with world._entered():
                state, envelope = snapshot.capture(world._game, world._drawn)
            return self._hand_over(pickle.dumps((finish, details(), envelope)), state)
        except OSError as error:
            raise StorageError(f"a snapshot could not be begun: {error.strerror}") from None
        except (snapshot.SnapshotError, MemoryError) as error:
            raise StorageError(f"a snapshot could not be made: {error!r}") from None

    async def _await_child(self, child: platforms.Forked) -> bytes:
        try:
            return self._checked(await asyncio.to_thread(child.wait))
        except asyncio.CancelledError:
            child.kill()  # or the server's exit would wait for it
            raise

    async def _hand_over(self, job: bytes, state: list[bytes | bytearray]) -> bytes:
        answer = await asyncio.to_thread(self._ask_second, job, state)
        if answer is None:
            return self._checked(_logging_failure(lambda: _finish(job, b"".join(state))))
        if isinstance(answer, str):
            log.error("a snapshot could not be made", error=answer)
        return self._checked(answer)

    @staticmethod
    def _checked(answer: object) -> bytes:
        if not isinstance(answer, bytes):
            raise StorageError("a snapshot could not be made; see the server's log")
        return answer

    def _ask_second(self, job: bytes, state: list[bytes | bytearray]) -> bytes | str | None:
        """Returns the result, or why there is none, or None if there is no process to ask."""
        with self._turn:
            try:
                if self._second is None or self._second.process.poll() is not None:
                    self._second = _SecondProcess()
            except (OSError, EOFError):
                log.warning("no second process would start, so this snapshot holds up the ticks")
                return None
            try:
                answer: bytes | str = self._second.ask([job], state)
            except (OSError, EOFError):
                return f"the second process ended with status {self._second.process.returncode}"
            return answer

    def close(self) -> None:
        """Ends the second process, unless it is at work."""
        if self._second and not self._turn.locked():
            self._second.close()


def encode_for_server() -> None:
    """The second process. What a plugin prints or reads must not mix with the messages."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for file in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), file)
    with suppress(EOFError, OSError):
        sys.path[:], loaded = pickle.loads(_receive(requests))
        for plugin in loaded:
            plugins.load_plugin(plugin)
        answer: bytes | str | None = None
        while True:
            _send(answers, [pickle.dumps(answer)])
            gc.collect()
            job = _receive(requests)
            try:
                answer = _finish(job, _receive(requests))
            except Exception as error:
                answer = repr(error)
    os._exit(0)


if __name__ == "__main__":
    encode_for_server()
