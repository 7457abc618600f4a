"""Runs NATS, the servers `harbour` and `cellars`, and a gateway on loopback, until Ctrl-C."""

import argparse
import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

HOST, WORLDS, PATIENCE = "127.0.0.1", ("harbour", "cellars"), 30
STOPS = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
NO_NATS = """This needs the program nats-server. One of these installs it:
  sudo apt-get install nats-server
  brew install nats-server"""


class Cluster(ExitStack):
    """Stops its processes in reverse, so that the servers leave while NATS still answers."""

    def __init__(self, data: Path) -> None:
        super().__init__()
        self._data, self._processes = data, dict[str, subprocess.Popen[bytes]]()

    def _start(self, name: str, *command: str) -> subprocess.Popen[bytes]:
        # These could give every process the same port, name or folder.
        env = {key: text for key, text in os.environ.items() if not key.startswith("GARRISON_")}
        with (self._data / f"{name}.log").open("w") as log:
            # In a session of its own, Ctrl-C does not reach it out of turn.
            process = self._processes[name] = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=env, start_new_session=True
            )
        self.callback(process.kill)
        self.callback(self._stop, process)
        return process

    @staticmethod
    def _stop(process: subprocess.Popen[bytes]) -> None:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(PATIENCE)

    def wait(self) -> None:
        """For a moment. Exits if any process has ended."""
        time.sleep(0.1)
        for name, process in self._processes.items():
            if process.poll() is not None:
                said = (self._data / f"{name}.log").read_text(errors="replace").splitlines()[-5:]
                sys.exit("\n".join([f"{name} has ended, with status {process.returncode}:", *said]))

    def nats(self, program: str, port: int) -> str:
        """Returns its URL."""
        options = f"--addr={HOST}", f"--port={port or -1}", f"--ports_file_dir={self._data}"
        store = f"--store_dir={self._data / 'nats'}"
        process = self._start("nats", program, "--jetstream", store, *options)
        ports = self._data / f"nats-server_{process.pid}.ports"
        while not (ports.exists() and ports.stat().st_size):
            self.wait()
        return str(json.loads(ports.read_text())["nats"][0])

    def garrison(self, name: str, *arguments: str) -> dict[str, int]:
        """Returns its ports."""
        program = str(Path(sys.executable).with_name("garrison"))
        process = self._start(name, program, *arguments, "--json")
        assert process.stdout
        while not (line := process.stdout.readline()):
            self.wait()
        return dict(json.loads(line))


def stop(*_: object) -> None:
    for number in STOPS:  # a second Ctrl-C must not leave processes behind
        signal.signal(number, signal.SIG_IGN)
    sys.exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="A port of 0 picks a free one.")
    parser.add_argument("--port", type=int, default=7700, help="the gateway's TCP port: 7700")
    parser.add_argument("--http-port", type=int, default=7701, help="the viewer's port: 7701")
    parser.add_argument("--nats-port", type=int, default=0, help="the port of NATS: 0")
    parser.add_argument("--data", type=Path, default="build/cluster", help="for worlds and logs")
    given = parser.parse_args()
    # Debian puts it where only root's path looks.
    program = shutil.which("nats-server") or shutil.which("/usr/sbin/nats-server")
    if not program:
        sys.exit(NO_NATS)
    for number in STOPS:
        signal.signal(number, stop)
    given.data.mkdir(parents=True, exist_ok=True)
    with (given.data / "lock").open("w") as lock, Cluster(given.data) as cluster:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # NATS does not lock its own folder
        except BlockingIOError:
            sys.exit(f"{given.data}: another cluster is using it")
        url = cluster.nats(program, given.nats_port)
        for name in WORLDS:
            own = f"--name={name}", f"--data={given.data / name}", "--port=0"
            cluster.garrison(name, "serve", name, f"--nats={url}", *own)
        own = f"--port={given.port}", f"--http-port={given.http_port}"
        ports = cluster.garrison("gateway", "gateway", f"--nats={url}", *own)
        print(f"A gateway is on {HOST}:{ports['port']}, and NATS on {url}. Ctrl-C stops them all.")
        print(f"The worlds and the logs are in {given.data}. Delete it to begin again.")
        print(f"Viewer: http://{HOST}:{ports['http_port']}/?world={WORLDS[0]}", flush=True)
        while True:
            cluster.wait()


if __name__ == "__main__":
    main()
