"""A server in a process of its own, and a client written from docs/protocol.md alone."""

import contextlib
import json
import socket
import subprocess
import threading
import time
from http.client import HTTPConnection
from pathlib import Path

import msgpack
import pytest
import warm_start

from scenes import open_ground, scene_text

GARRISON = warm_start.GARRISON
MISBEHAVING = "--plugin", Path(__file__).with_name("misbehaving.py")
HELD_BATCHES = "--plugin", Path(__file__).with_name("held_batches.py")


def garrison(*arguments, timeout=120, **options):
    """Runs it to its end, as `subprocess.run` does."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with warm_start.start(arguments, **pipes, **options) as process:
        try:
            output = process.communicate(timeout=timeout)
        finally:
            process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


def _logs(server, seconds):
    return (server.communicate(timeout=seconds)[1] or b"").decode()


def started(*arguments, verb="serve", waits=True, **options):
    """Whoever calls this ends it."""
    # Without this, a test that gives its own port would also take the default HTTP port.
    command = [verb, "--port=0", "--http-port=0", "--json", *arguments]
    options.setdefault("stderr", subprocess.PIPE)
    server = warm_start.start(command, stdout=subprocess.PIPE, **options)
    if not waits:
        return server
    server.ports = json.loads(server.stdout.readline() or pytest.fail(_logs(server, 60)))
    server.port = server.ports["port"]
    server.address = f"127.0.0.1:{server.port}"
    return server


def gateway(server, *arguments, **options):
    return serving(server.address, *arguments, verb="gateway", **options)


@contextlib.contextmanager
def reached(server, through_gateway, **options):
    """The server, or a gateway to it."""
    with gateway(server, **options) if through_gateway else contextlib.nullcontext(server) as front:
        yield front


@contextlib.contextmanager
def serving(*arguments, killed=False, failing=False, **options):
    with started(*arguments, **options) as server:
        try:
            yield server
        finally:
            (server.kill if killed else server.terminate)()
            server.logs = _logs(server, 20)
    assert killed or server.returncode == 0, server.logs
    assert failing or "Traceback" not in server.logs


class Wire:
    def __init__(self, server, hello=True, receive_buffer=None, token=None, **more):
        self.socket = socket.socket()
        self.socket.settimeout(30)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.connect(("127.0.0.1", server.port))
        self.stream = self.socket.makefile("rb")
        self.actors, self.things, self.frames = {}, {}, []
        if hello:
            more |= {"token": token} if token else {}
            self.welcome = self.ask(op="hello", version=1, **more)

    def send(self, **message):
        body = msgpack.packb(message)
        self.socket.sendall(len(body).to_bytes(4, "big") + body)

    def read(self):
        """None once the server has closed the connection."""
        prefix = self.stream.read(4)
        if not prefix:
            return None
        message = msgpack.unpackb(self.stream.read(int.from_bytes(prefix, "big")))
        if message["op"] == "frame" and "things" in message:
            self.frames.append(message)
            for known, changes in ((self.actors, message), (self.things, message["things"])):
                if message["full"]:
                    known.clear()
                for gone in changes["left"]:
                    del known[gone]
                for record in changes["entered"]:
                    assert record["id"] not in known
                    known[record["id"]] = dict(record)
                for change in changes["changed"]:
                    known[change["id"]].update(change)
        return message

    def answer(self):
        deadline = time.monotonic() + 120
        while (message := self.read())["op"] == "frame":
            assert time.monotonic() < deadline, "only frames came"
        return message

    def ask(self, **message):
        self.send(**message)
        return self.answer()

    def subscribe(self, **options):
        self.send(op="subscribe", **options)
        return self.read()

    def do(self, verb, **fields):
        return self.ask(op="command", ref=1, command={"do": verb, **fields})

    def query(self, what, **fields):
        return self.ask(op="query", ref=1, what=what, **fields)["result"]

    def events(self):
        return [event for frame in self.frames for event in frame["events"]]

    def close(self):
        self.stream.close()
        self.socket.close()


def welcomed(wire):
    """The wire, or else None. For `until`, where a stall may have made its hello too late."""
    if wire.welcome["op"] == "welcome":
        return wire
    wire.close()
    return None


def status(wire):
    return wire.ask(op="status")["result"]


def by_id(records):
    return {record["id"]: record for record in records}


def field(tmp_path, toml="", actors=()):
    path = tmp_path / "field.toml"
    path.write_text(scene_text("p" + open_ground(60, 3)[1:], toml, actors=actors))
    return path


def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def http_get(server, path):
    """Its status and its text."""
    with contextlib.closing(HTTPConnection("127.0.0.1", server.ports["http_port"], 30)) as link:
        link.request("GET", path)
        response = link.getresponse()
        return response.status, response.read().decode()


def metric(server, name):
    lines = http_get(server, "/metrics")[1].splitlines()
    return next(float(line.split()[-1]) for line in lines if line.startswith(f"garrison_{name} "))


def await_log(server, text):
    """Returns the first line of its log, from here on, whose event has that text."""
    timer = threading.Timer(60, server.kill)
    timer.start()
    try:
        return next(line for line in map(json.loads, server.stderr) if text in line["event"])
    finally:
        timer.cancel()


def using(step):
    """The text that gives every soldier this one step."""
    return f'[trees.t]\nentries = [{{ step = "{step}" }}]\n[types.soldier]\ntree = "t"\n'
