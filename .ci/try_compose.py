"""Validates docker-compose.yml, and runs its services as local processes on loopback.

They use the `garrison` that is installed beside this Python.
"""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
PATH = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
CLIENTS, REPLICAS, PATIENCE = 4, 2, 60


def compose(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    fetched = shutil.which(ROOT / "build/compose/bin/docker-compose")
    if not fetched and subprocess.call("docker compose version >/dev/null 2>&1", shell=True):
        sys.exit("this needs `docker compose`, or the docker-compose that .ci/run fetches")
    program = [fetched] if fetched else ["docker", "compose"]
    command = [*program, "--env-file", os.devnull, "--profile", "loadtest", *arguments]
    env = PATH | {"HOME": str(Path.home())} | variables
    return subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, check=False)


def instruction(name: str) -> list[str]:
    (found,) = re.findall(rf"^{name} [^[]*(\[.*\])$", DOCKERFILE, re.MULTILINE)
    return list(json.loads(found))


def start(
    stack: ExitStack, service: Any, local: dict[str, str], **variables: str
) -> subprocess.Popen[bytes]:
    """`local` has what stands in for each argument that means something only in a container."""
    assert local.keys() <= set(service["command"]), service["command"]
    command = [*instruction("ENTRYPOINT"), *(local.get(word, word) for word in service["command"])]
    env = PATH | service["environment"] | variables
    process = stack.enter_context(subprocess.Popen(command, env=env, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    return process


def main() -> None:
    assert "GARRISON_TOKEN" in compose("config", "-q").stderr, "it must insist on a token"
    settings = {"LOADTEST_CLIENTS": str(CLIENTS), "LOADTEST_SECONDS": "1"}
    config = compose("config", "--format=json", GARRISON_TOKEN=secrets.token_hex(8), **settings)
    assert config.returncode == 0, config.stderr
    services = json.loads(config.stdout)["services"]
    assert {port["host_ip"] for port in services["server"]["ports"]} == {"127.0.0.1"}
    (volume,) = services["server"]["volumes"]

    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        local = {
            "--host=0.0.0.0": "--host=127.0.0.1",
            f"--data={volume['target']}": f"--data={data}",
        }
        server = start(stack, services["server"], local, GARRISON_PORT="0", GARRISON_JSON="1")
        assert server.stdout
        ports = json.loads(server.stdout.readline())
        env = PATH | {"GARRISON_HTTP_PORT": str(ports["http_port"])}
        subprocess.run(instruction("HEALTHCHECK"), env=env, check=True, timeout=PATIENCE)

        local = {"server:7700": f"127.0.0.1:{ports['port']}"}
        for load in [start(stack, services["loadtest"], local) for _ in range(REPLICAS)]:
            figures = json.loads(load.communicate(timeout=PATIENCE)[0])
            assert (load.returncode, figures["clients"]) == (0, CLIENTS), figures

        server.terminate()
        assert server.wait(PATIENCE) == 0
        assert any(Path(data).iterdir()), "the world was not kept in the volume"
    print("The Compose services ran.")


if __name__ == "__main__":
    main()
