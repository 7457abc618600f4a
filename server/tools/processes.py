"""Starts servers and NATS nodes on loopback, for a benchmark."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

NATS_SECONDS = 20.0


class StartError(Exception):
    """A process ended before it listened. The message is its log."""


class Served(NamedTuple):
    address: str
    http_port: int

    def metrics(self) -> dict[str, float]:
        """The sum over all labels of each metric."""
        link, sums = HTTPConnection("127.0.0.1", self.http_port), dict[str, float]()
        link.request("GET", "/metrics")
        for line in link.getresponse().read().decode().splitlines():
            if not line.startswith("#"):
                name = line.partition("{")[0].split()[0]
                sums[name] = sums.get(name, 0) + float(line.split()[-1])
        link.close()
        return sums


def own_environment() -> dict[str, str]:
    """Without GARRISON_ variables, which could point a child at a real server's ports and data."""
    return {name: value for name, value in os.environ.items() if not name.startswith("GARRISON_")}


def children_seconds() -> float:
    """The processor time of the children that have ended. Windows gives 0."""
    times = os.times()
    return times.children_user + times.children_system


@contextmanager
def served(arguments: Sequence[str]) -> Iterator[Served]:
    """Runs `garrison serve` with these arguments. Raises StartError."""
    module = [] if getattr(sys, "frozen", False) else ["-m", "garrison.server"]
    command = [sys.executable, *module, "serve", "--port=0", "--json", *arguments]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=log, env=own_environment()
        ) as server,
    ):
        try:
            # A plugin may print before the ports are printed.
            lines = (line for line in server.stdout or () if line.startswith(b'{"port"'))
            if (line := next(lines, None)) is None:
                log.seek(0)
                raise StartError(log.read().decode(errors="replace"))
            ports = json.loads(line)
            yield Served(f"127.0.0.1:{ports['port']}", ports["http_port"])
        finally:
            server.kill()


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        listeners = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [listener.getsockname()[1] for listener in listeners]


def _await_port(port: int) -> None:
    until = time.monotonic() + NATS_SECONDS
    while time.monotonic() < until:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise StartError("nats-server does not listen")


@contextmanager
def nats_nodes(folder: Path, count: int = 3) -> Iterator[str]:
    """Gives what `--nats` takes. Raises StartError."""
    program = shutil.which("nats-server", path=f"{os.environ.get('PATH')}{os.pathsep}/usr/sbin")
    if program is None:
        raise StartError("this needs the program nats-server")
    ports = _free_ports(2 * count)
    urls = [f"nats://127.0.0.1:{port}" for port in ports]
    with ExitStack() as stack:
        for number, port in enumerate(ports[:count]):
            command = [program, "--addr=127.0.0.1", f"--port={port}", f"--name=n{number}", "-js"]
            command += [f"--store_dir={folder / f'nats-{number}'}", "--cluster_name=bench"]
            command += [f"--cluster={urls[count + number]}", f"--routes={','.join(urls[count:])}"]
            node = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(node.kill)
        for port in ports[:count]:
            _await_port(port)
        yield ",".join(urls[:count])
