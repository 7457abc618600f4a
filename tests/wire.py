"""A server in a process of its own, and a client written from docs/protocol.md alone."""

import contextlib
import json
import socket
import subprocess
import sys

import msgpack

GARRISON = [sys.executable, "-m", "garrison.server"]


def garrison(*arguments, **options):
    command = [*GARRISON, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, timeout=120, check=False, **options
    )


@contextlib.contextmanager
def serving(*arguments, verb="serve", **options):
    command = [*GARRISON, verb, *map(str, arguments), "--port=0", "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    ) as server:
        try:
            server.ports = json.loads(server.stdout.readline() or server.stderr.read())
            server.port = server.ports["port"]
            server.address = f"127.0.0.1:{server.port}"
            yield server
        finally:
            server.terminate()
            server.logs = server.communicate(timeout=20)[1].decode()
    assert server.returncode == 0, server.logs
    assert "Traceback" not in server.logs


class Wire:
    def __init__(self, server, hello=True, receive_buffer=None):
        self.socket = socket.socket()
        self.socket.settimeout(30)
        if receive_buffer:
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        self.socket.connect(("127.0.0.1", server.port))
        self.stream = self.socket.makefile("rb")
        self.actors, self.things, self.frames = {}, {}, []
        if hello:
            self.welcome = self.ask(op="hello", version=1)

    def send(self, **message):
        body = msgpack.packb(message)
        self.socket.sendall(len(body).to_bytes(4, "big") + body)

    def read(self):
        """None once the server has closed the connection."""
        prefix = self.stream.read(4)
        if not prefix:
            return None
        message = msgpack.unpackb(self.stream.read(int.from_bytes(prefix, "big")))
        if message["op"] == "frame":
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
        while (message := self.read())["op"] == "frame":
            pass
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
