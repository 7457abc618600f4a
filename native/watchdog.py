"""The handle for the watchdog, which reports a stuck interpreter."""

from ._core import lib


def watchdog_start(seconds: int, stack_file: int) -> None:
    lib.gar_watchdog_start(seconds, stack_file)


def watchdog_heartbeat(blame_file: int, offset: int) -> None:
    lib.gar_watchdog_heartbeat(blame_file, offset)


def stop_asked() -> bool:
    asked: bool = lib.gar_stop_asked()
    return asked
