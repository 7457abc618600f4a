"""Starts `garrison` by forking a template: a process that has done the imports already.

The tests start it hundreds of times, and most of a start is the same imports. The result is an
ordinary child process, with its own arguments, variables, folder and streams. This needs Linux.
With COLD_STARTS=1, or wherever a fork could differ, the process is started in the usual way.
"""

import atexit
import ctypes
import inspect
import itertools
import json
import os
import runpy
import socket
import subprocess
import sys
import threading

GARRISON = [sys.executable, "-m", "garrison.server"]
# Each template has its own hash seed and addresses, so that a replay never runs with those of the
# process before it.
TEMPLATES = 3
# Python reads these variables as it starts, which is before the fork.
READ_AT_START = "PYTHON", "LANG", "LC_", "LD_", "TZ"
FORKED_OPTIONS = {"stdin", "stdout", "stderr", "cwd", "env", "text", "encoding"}
PIPE_ENDS = "p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite"
PR_SET_CHILD_SUBREAPER = 36
MAX_REQUEST_BYTES = 1 << 17


def _read_at_start(variables):
    return {name: value for name, value in variables.items() if name.startswith(READ_AT_START)}


_variables = dict(os.environ)
_turns, _templates, _lock = itertools.cycle(range(TEMPLATES)), {}, threading.Lock()


def _start_template():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        command, quiet = [sys.executable, "-P", __file__], subprocess.DEVNULL
        template = subprocess.Popen(command, stdin=theirs, stdout=quiet, env=_variables)
    atexit.register(template.wait)
    atexit.register(ours.close)
    return ours


def _fork(request, streams):
    """The template forks twice, and the middle process ends. This one adopts the orphan."""
    prctl = ctypes.CDLL(None).prctl
    with _lock:
        if (turn := next(_turns)) not in _templates:
            _templates[turn] = _start_template()
        prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            socket.send_fds(_templates[turn], [json.dumps(request).encode()], streams)
            return int(_templates[turn].recv(32))
        finally:
            prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


class _Forked(subprocess.Popen):
    def _execute_child(self, *arguments):
        given = inspect.signature(super()._execute_child).bind(*arguments).arguments
        pipes = given["p2cread"], given["c2pwrite"], given["errwrite"]
        request = {
            "arguments": given["args"][len(GARRISON) :],
            "folder": os.path.abspath(given["cwd"] or "."),  # noqa: PTH100 (links stay as they are)
            "variables": {name: str(value) for name, value in (given["env"] or os.environ).items()},
        }
        self.pid = _fork(request, [own if pipe < 0 else pipe for own, pipe in enumerate(pipes)])
        self._child_created = True
        self._close_pipe_fds(*(given[name] for name in PIPE_ENDS))


def start(arguments, cold=False, **options):
    """As `subprocess.Popen` of `python -m garrison.server` with these arguments."""
    forks = (
        sys.platform == "linux"
        and not (cold or os.environ.get("COLD_STARTS"))
        and options.keys() <= FORKED_OPTIONS
        and _read_at_start(options.get("env") or os.environ) == _read_at_start(_variables)
    )
    return (_Forked if forks else subprocess.Popen)([*GARRISON, *map(str, arguments)], **options)


def _await_request():
    """In a template. Returns only in a new process, with its request and its streams."""
    with socket.socket(fileno=os.dup(0)) as tests:
        while True:
            request, streams, _, _ = socket.recv_fds(tests, MAX_REQUEST_BYTES, 3)
            if not request:
                os._exit(0)
            told, tell = os.pipe()
            if (middle := os.fork()) == 0:
                if child := os.fork():
                    os.write(tell, b"%d" % child)
                    os._exit(0)
                os.close(told)
                os.close(tell)
                return json.loads(request), streams
            os.waitpid(middle, 0)
            tests.send(os.read(told, 32))
            for file in (told, tell, *streams):
                os.close(file)


def _take_streams(streams):
    """Python's own objects have noted what kind of file each stream was, so they are made anew."""
    for number, (name, file) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        os.dup2(file, number)
        os.close(file)
        old = getattr(sys, name)
        new = open(number, old.mode, -1, old.encoding, old.errors, closefd=False)  # noqa: SIM115
        new.reconfigure(line_buffering=name == "stderr" or old.write_through or new.isatty())
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def _be_template():
    from garrison.server.cli.importing import quick_imports

    with quick_imports():
        # Those that a server loads late. Our own modules that use them are still loaded late.
        import aiohttp.web  # noqa: F401
        import nats  # noqa: F401
        import prometheus_client  # noqa: F401

        import garrison.server.cli.serving  # noqa: F401
        from garrison.server import World

        World._read("outpost", None, None)  # which builds the schemas
    request, streams = _await_request()
    _take_streams(streams)
    os.chdir(request["folder"])
    os.environ.clear()
    os.environ.update(request["variables"])
    sys.path.insert(0, os.getcwd())  # noqa: PTH109 (as `python -m` does)
    sys.argv[1:] = request["arguments"]
    runpy.run_module("garrison.server", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _be_template()
