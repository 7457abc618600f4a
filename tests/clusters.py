"""Real `nats-server` nodes on loopback, and servers and gateways that have joined them."""

import atexit
import contextlib
import os
import shutil
import signal
import socket
import subprocess

from tools import need
from wire import Wire, started, until

NATS = shutil.which("nats-server", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")


def need_nats():
    need(NATS or "nats-server")


def free_ports(count):
    """Below those that the system hands out, so that none is taken while its process is down.

    The UDP port of the same number is held for good, so that other test processes pass it by.
    """
    ports, first = [], 10_000 + os.getpid() * 97 % 20_000
    while len(ports) < count:
        port = 10_000 + (first + free_ports.tried) % 20_000
        free_ports.tried += 1
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            claim.close()
        else:
            atexit.register(claim.close)
            ports.append(port)
    return ports


free_ports.tried = 0


def _answers(port):
    with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1) as link:
        return link.recv(4) == b"INFO"
    return False


class Node:
    def __init__(self, folder, port, arguments):
        self.folder, self.port, self._arguments = folder, port, arguments
        self.url, self.process = f"nats://127.0.0.1:{port}", None

    def start(self):
        command = [NATS, "-a", "127.0.0.1", "-p", self.port, "-js", "-sd", self.folder]
        command += ["-l", f"{self.folder}.log", *self._arguments]
        self.process = subprocess.Popen(list(map(str, command)))
        until(lambda: _answers(self.port))

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def pause(self):
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.process.send_signal(signal.SIGCONT)


class Cluster(contextlib.ExitStack):
    """All that it starts is killed at its end."""

    def __init__(self, folder, nodes=1, arguments=()):
        need_nats()
        super().__init__()
        self.folder, ports = folder, free_ports(3 * nodes)
        routes = [f"nats://127.0.0.1:{port}" for port in ports[nodes : 2 * nodes]]
        self.nodes, self.monitors = [], ports[2 * nodes :]
        for number, port in enumerate(ports[:nodes]):
            more = [*arguments, "-n", f"nats-{number}", "-m", self.monitors[number]]
            if nodes > 1:
                more += ["--cluster_name", "test", "--cluster", routes[number]]
                more += ["--routes", ",".join(routes)]
            self.nodes.append(node := Node(folder / f"nats-{number}", port, more))
            self.callback(node.kill)
        self.url = ",".join(node.url for node in self.nodes)

    def __enter__(self):
        for node in self.nodes:
            node.start()
        return super().__enter__()

    def _start(self, label, *arguments, **options):
        log = self.enter_context((self.folder / f"{label}.log").open("a"))
        process = started(f"--nats={self.url}", *arguments, stderr=log, **options)
        self.enter_context(process)
        self.callback(process.kill)
        return process

    def server(self, name, scenario, *arguments, data=True, **options):
        stored = [f"--data={self.folder / name}"] * data
        return self._start(name, scenario, f"--name={name}", *stored, *arguments, **options)

    def gateway(self, *arguments, **options):
        return self._start("gateway", *arguments, verb="gateway", **options)

    def log_of(self, label):
        return (self.folder / f"{label}.log").read_text()


def listed(front):
    """By name: each world's entry of `worlds`."""
    with contextlib.closing(Wire(front)) as wire:
        return {one["name"]: one for one in wire.ask(op="worlds")["result"]}


def names(front, world):
    return sorted(actor["name"] for actor in Wire(front, world=world).query("actors"))
