"""All that the server does differently on Linux, macOS and Windows.

native/src/core/platform.c is the same for C. Every command imports this module, so each function
imports what only it needs.
"""

import io
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio
    import socket

if sys.platform == "win32":
    # Windows moves its own two clocks in steps of 16 ms, which is half a tick.
    monotonic = thread_time = time.perf_counter
    # For Popen: Ctrl-C at the server's terminal does not reach the child, and no window opens.
    DETACHED: dict[str, Any] = {"creationflags": 0x08000000}  # CREATE_NO_WINDOW
    # The same, at BELOW_NORMAL_PRIORITY_CLASS.
    BACKGROUND: dict[str, Any] = {"creationflags": 0x08004000}
else:
    monotonic, thread_time = time.monotonic, time.thread_time
    DETACHED: dict[str, Any] = {"start_new_session": True}
    # Linux shares the processor evenly among sessions, so a child with its own could not give way.
    BACKGROUND: dict[str, Any] = {}

# Without fork, a bundle's server starts its own program with this: see storage/encoder.py.
ENCODER_FLAG = "--encode-snapshots"
# The same for a process that replays history: see history/worker.py.
HISTORY_FLAG = "--replay-history"
# How far to lower the priority of such a process, and of a fork that nobody is waiting for.
WORKER_NICENESS, FORK_NICENESS = 5, 10
# The highest limit on open files to ask for. macOS refuses more than its OPEN_MAX.
MAX_FILES = 10240 if sys.platform == "darwin" else 1 << 20
# A lock on Windows also stops others from reading, so it is on a byte far past the file's end.
LOCKED_BYTE = 1 << 30
# On Windows, how often and how many seconds apart to try a file that another process holds.
TRIES, RETRY_SECONDS = 20, 0.05
# ERROR_UNEXP_NET_ERR, ERROR_NETNAME_DELETED and ERROR_CONNECTION_ABORTED; and then WSAECONNABORTED,
# WSAECONNRESET and WSAENOTCONN.
PEER_HAS_GONE = (59, 64, 1236, 10053, 10054, 10057)


# Files


def _patiently(action: Callable[[], object]) -> None:
    """A virus scanner or a backup may have a file open for a moment, and Windows then refuses."""
    for _ in range(TRIES if sys.platform == "win32" else 0):
        with suppress(PermissionError):
            action()
            return
        time.sleep(RETRY_SECONDS)
    action()


def open_descriptor(path: Path) -> int:
    """Opens or creates a file, to read and write its bytes as they are."""
    return os.open(path, os.O_RDWR | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o644)


def lock(file: int) -> None:
    """Locks a file until the process ends, or raises OSError. A child does not inherit the lock."""
    if sys.platform == "win32":
        import msvcrt

        os.lseek(file, LOCKED_BYTE, os.SEEK_SET)
        _patiently(lambda: msvcrt.locking(file, msvcrt.LK_NBLCK, 1))
    else:
        import fcntl

        # Not flock, as in the library filelock: that would not see the lock of an earlier release.
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def replace(path: Path, target: Path) -> None:
    """Renames a file over any other. On Windows, this process must have neither open."""
    _patiently(lambda: path.replace(target))


def write_whole(target: Path, data: bytes, temp: Path) -> None:
    """Leaves the old file or the new one, whenever the power fails."""
    try:
        with temp.open("wb") as file:
            file.write(data)
            file.flush()
            sync_file(file.fileno())
        replace(temp, target)
    finally:
        temp.unlink(missing_ok=True)


def remove(path: Path) -> None:
    _patiently(path.unlink)


def sync_file(file: int) -> None:
    """Waits until a file, which must be open for writing, is on the disk."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # there, fsync leaves the data in the drive's cache
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)
            return
    os.fsync(file)


def sync_folder(path: Path) -> None:
    """Waits until the names in a folder are on the disk. Windows has no call for this."""
    if sys.platform != "win32":
        folder = os.open(path, os.O_RDONLY)
        with suppress(OSError):  # some file systems cannot sync a folder
            sync_file(folder)
        os.close(folder)


def reserve_standard_files() -> None:
    """If a launcher closed one, a socket or a database would get its number. Stray output would
    then go there, and libuv aborts rather than close it."""
    while (file := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(file, True)
    os.close(file)
    sys.stdout = sys.stdout or os.fdopen(1, "w", encoding="utf-8", closefd=False)
    sys.stderr = sys.stderr or os.fdopen(2, "w", encoding="utf-8", closefd=False)


def use_utf8_output() -> None:
    """Windows would write to a pipe or a file in a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr) if sys.platform == "win32" else ():
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


# Limits and memory


def open_files_limit() -> int | None:
    """None if there is no limit."""
    if sys.platform == "win32":
        return None
    import resource

    allowed = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return allowed if allowed >= 0 else None


def raise_open_files_limit() -> None:
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = most if 0 < most < MAX_FILES else MAX_FILES
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(wanted, min(allowed, 1 << 20)), most))


def peak_memory() -> int:
    """The most bytes of physical memory that this process has used."""
    if sys.platform == "win32":
        import ctypes

        # PROCESS_MEMORY_COUNTERS: two 32-bit numbers, and then eight sizes, the first of them this.
        counters, own_process = (ctypes.c_uint64 * 9)(), ctypes.c_void_p(-1)
        ctypes.windll.kernel32.K32GetProcessMemoryInfo(own_process, counters, 9 * 8)
        return int(counters[1])
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024


# The event loop and sockets


def new_event_loop() -> "asyncio.AbstractEventLoop":
    import asyncio

    if sys.platform == "win32":
        import ctypes

        class Proactor(asyncio.IocpProactor):
            def accept(self, listener: Any) -> Any:
                return asyncio.ensure_future(self._accept_next(listener), loop=loop)

            async def _accept_next(self, listener: Any) -> Any:
                """asyncio would close the port if one client gave up while it was connecting."""
                while True:
                    try:
                        return await super().accept(listener)
                    except OSError as error:
                        if listener.fileno() < 0:
                            raise
                        if error.winerror not in PEER_HAS_GONE:
                            await asyncio.sleep(RETRY_SECONDS)

        class Loop(asyncio.ProactorEventLoop):
            def time(self) -> float:
                return monotonic()

            def default_exception_handler(self, context: dict[str, Any]) -> None:
                if getattr(context.get("exception"), "winerror", None) not in PEER_HAS_GONE:
                    super().default_exception_handler(context)

        ctypes.windll.winmm.timeBeginPeriod(1)  # or a sleep could last 16 ms too long
        loop = Loop(Proactor())
        vars(loop)["_clock_resolution"] = 0.001  # a timer may fire this much too early
        return loop
    try:
        import uvloop
    except ImportError:
        return asyncio.new_event_loop()
    return uvloop.new_event_loop()


def keep_alive(connection: "socket.socket", idle: int, interval: int, probes: int) -> None:
    """Probes a connection after `idle` seconds of silence, and then every `interval` seconds."""
    import socket

    idle_name = "TCP_KEEPALIVE" if sys.platform == "darwin" else "TCP_KEEPIDLE"
    options = {idle_name: idle, "TCP_KEEPINTVL": interval, "TCP_KEEPCNT": probes}
    # macOS refuses if the peer has already gone, and an old Windows lacks the options.
    with suppress(OSError, AttributeError):
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in options.items():
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)


def error_text(code: int) -> str:
    """Describes the `errno` of a socket's error."""
    if sys.platform == "win32":
        import ctypes

        return ctypes.FormatError(code).rstrip(". ")
    return os.strerror(code)


# Signals and processes


def on_stop_signals(loop: "asyncio.AbstractEventLoop", stop: Callable[[], None]) -> None:
    """Windows has no such signals. There, the C watchdog alone hears of Ctrl-C."""
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, stop)


# A signal that nothing sends, for one thread to interrupt the main thread with.
SPARE_SIGNAL = signal.Signals.__members__.get("SIGURG", signal.SIGABRT)


def stack_trace_pipe() -> int:
    """Gives the C watchdog a way to get the stack trace of a stuck interpreter, or else -1."""
    if sys.platform == "win32":
        return -1
    import faulthandler

    # A pipe, since a container may have nowhere to write a file.
    read_end, write_end = os.pipe()
    for end in (read_end, write_end):
        os.set_blocking(end, False)
    faulthandler.register(signal.SIGVTALRM, write_end)
    return read_end


def lower_priority(niceness: int) -> None:
    """On Windows, BACKGROUND does this as the process starts."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(niceness)


def use_one_core() -> None:
    """Keeps this process to the last of its cores. Only Linux can."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def end_child(process: int) -> None:
    """Kills a child and waits for it, since a container may have nothing that waits for orphans."""
    if sys.platform != "win32":
        with suppress(OSError):
            if not os.waitpid(process, os.WNOHANG)[0]:
                os.kill(process, signal.SIGKILL)
                os.waitpid(process, 0)


def can_fork() -> bool:
    return hasattr(os, "fork")


def fork_would_wait() -> bool:
    """A fork waits for any thread that is looking for a module."""
    import _imp

    return _imp.lock_held()


class Forked:
    """A copy of this process that is at work."""

    def __init__(self, process: int, pipe: int) -> None:
        self._process, self._pipe, self._working = process, pipe, True

    def wait(self) -> bytes | None:
        """Blocks until there is a result, which is None if the work failed."""
        with os.fdopen(self._pipe, "rb") as stream:
            result = stream.read()
        self._working = False
        return None if os.waitpid(self._process, 0)[1] else result

    def kill(self) -> None:
        if self._working and sys.platform != "win32":
            os.kill(self._process, signal.SIGKILL)


def fork(work: Callable[[], bytes | None], timeout: int, niceness: int = 0) -> Forked:
    """Does the work in a copy of this process, for at most `timeout` seconds unless that is 0.
    Raises OSError."""
    if sys.platform == "win32":
        raise OSError("Windows cannot fork")
    read_end, write_end = os.pipe()
    try:
        child = os.fork()
    except OSError:
        os.close(read_end)
        os.close(write_end)
        raise
    if child:
        os.close(write_end)
        return Forked(child, read_end)
    status = 1
    try:
        # The child must not keep ports or clients' sockets open if the server is killed.
        os.dup2(write_end, 3)
        os.closerange(4, os.sysconf("SC_OPEN_MAX"))
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(timeout)
        lower_priority(niceness)
        with os.fdopen(3, "wb") as pipe:
            if (result := work()) is not None:
                pipe.write(result)
                pipe.flush()
                status = 0
    finally:
        os._exit(status)
