"""The program of a process that `Worker` starts."""

import gc
import pickle
import signal
import sys
import threading
from importlib import import_module

from .. import platforms
from ..cli.importing import quick_imports

# The module and the function of each job. It takes the pipe, and then the job's arguments.
JOBS = {"past": ("..net.past_session", "serve_past"), "index": (".indexer", "index_recording")}
# The first byte of a message that says why the process has failed.
FAILED = b"!"


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this
    platforms.lower_priority(platforms.WORKER_NICENESS)
    with quick_imports():
        from ..cli import common  # as the server has, before its plugins
        from .parent_pipe import ParentPipe

    gc.set_threshold(50_000, 5, 5)
    pipe = ParentPipe()
    try:
        sys.path[:], plugins, job = pickle.loads(pipe.inbox.get())
        for plugin in plugins:
            common.load_plugin(plugin)  # type: ignore[attr-defined]
        module, function = JOBS[job]
        work = getattr(import_module(module, __package__), function)
        work(pipe, *pickle.loads(pipe.inbox.get()))
    except BaseException as error:
        pipe.send(FAILED + f"{type(error).__name__}: {error}".encode(errors="replace"))
    pipe.exit_when_sent()
    threading.Event().wait()


if __name__ == "__main__":
    main()
