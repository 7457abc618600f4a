"""Uses the Garrison that is installed beside this Python: in this process, and as a server."""

import json
import subprocess
import sys
from http.client import HTTPConnection
from importlib.resources import files

from garrison.protocol import BlockingClient
from garrison.server import World
from garrison.server.tools.baselines.programs import SCRIPTS, YUKA

PATIENCE = 60


def main() -> None:
    assert (SCRIPTS / YUKA.script).exists()
    assert (files("garrison.native") / "src" / "core" / "world.c").is_file()
    twin = World.load("outpost")
    twin.step(30)
    command = [f"{sys.prefix}/bin/garrison", "serve", "--port=0", "--paused", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            ports = json.loads(server.stdout.readline())
            for page in ("/", "/main.js", "/garrison.mjs"):
                web = HTTPConnection("127.0.0.1", ports["http_port"], timeout=PATIENCE)
                web.request("GET", page)
                assert web.getresponse().status == 200, page
            with BlockingClient(f"127.0.0.1:{ports['port']}") as client:
                client.step(30)
                assert client.query("digest") == twin.digest()
            server.terminate()
            assert server.wait(PATIENCE) == 0
        finally:
            server.kill()


if __name__ == "__main__":
    main()
