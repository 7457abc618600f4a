"""The handle for stopping.h."""

from ._core import lib


def watch_stops(seconds: int, stack_file: int) -> None:
    lib.gar_watch_stops(seconds, stack_file)


def not_stuck(blame_file: int, offset: int) -> None:
    lib.gar_not_stuck(blame_file, offset)


def stop_asked() -> bool:
    asked: bool = lib.gar_stop_asked()
    return asked
