"""A client of the route `/past`, with just enough of WebSocket to be used as a `Wire`."""

import io
import json
import socket
from pathlib import Path

import msgpack

from wire import Wire, until

TEXT, BINARY, CLOSE = 1, 2, 8
UPGRADE = (
    "GET /past HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
)


class Past(Wire):
    def __init__(self, server, hello=True, token=None, tls=None, text=False, headers=""):
        self.socket = socket.create_connection(("127.0.0.1", server.ports["http_port"]), 60)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_hostname="127.0.0.1")
        self._link, self._text, self.stream = self.socket.makefile("rb"), text, io.BytesIO()
        self.actors, self.things, self.frames = {}, {}, []
        self.socket.sendall(f"{UPGRADE}{headers}\r\n".encode())
        self.http_status = int(self._link.readline().split()[1])
        while self._link.readline().strip():
            pass
        if hello:
            self.welcome = self.ask(op="hello", ref="hi", version=1, token=token)

    def send_bytes(self, body):
        """The mask is zeros, which change nothing."""
        size = len(body)
        length = bytes([0x80 | size]) if size < 126 else b"\xff" + size.to_bytes(8)
        kind = TEXT if self._text else BINARY
        self.socket.sendall(bytes([0x80 | kind]) + length + bytes(4) + body)

    def send(self, **message):
        self.send_bytes(json.dumps(message).encode() if self._text else msgpack.packb(message))

    def read(self):
        while (head := self._link.read(2)) and (kind := head[0] & 15) != CLOSE:
            wide = {126: 2, 127: 8}.get(head[1])
            body = self._link.read(int.from_bytes(self._link.read(wide)) if wide else head[1])
            if kind in (TEXT, BINARY):
                assert (kind == TEXT) == self._text
                body = msgpack.packb(json.loads(body)) if self._text else body
                self.stream = io.BytesIO(len(body).to_bytes(4) + body)
                return super().read()
        return None

    def close(self):
        self._link.close()
        self.socket.close()


def indexed(wire, **request):
    """The result of `timeline` or `events`, once it covers the whole recording."""
    return until(lambda: (found := wire.ask(**request)["result"])["indexed"] == 1 and found, 90)


def descendants(process):
    """The ids of its children, and of theirs. This needs Linux."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == process:
                found += [child := int(stat.parent.name), *descendants(child)]
        except (OSError, IndexError):
            continue
    return found


def is_running(process):
    try:
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    except OSError:
        return False
