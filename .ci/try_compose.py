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


def services_with(**variables: str) -> Any:
    config = compose("config", "--format=json", **variables)
    assert config.returncode == 0, config.stderr
    return json.loads(config.stdout)["services"]


def listen(
    stack: ExitStack, service: Any, local: dict[str, str]
) -> tuple[subprocess.Popen[bytes], str]:
    """Starts a server or a gateway, and runs its health check. Also returns its address."""
    assert {port["host_ip"] for port in service["ports"]} == {"127.0.0.1"}
    local = local | {"--host=0.0.0.0": "--host=127.0.0.1"}
    process = start(stack, service, local, GARRISON_PORT="0", GARRISON_JSON="1")
    assert process.stdout
    ports = json.loads(process.stdout.readline())
    env = PATH | {"GARRISON_HTTP_PORT": str(ports["http_port"])}
    check = service.get("healthcheck", {}).get("test", [])[1:] or instruction("HEALTHCHECK")
    subprocess.run(check, env=env, check=True, timeout=PATIENCE)
    return process, f"127.0.0.1:{ports['port']}"


def main() -> None:
    assert "GARRISON_TOKEN" in compose("config", "-q").stderr, "it must insist on a token"
    settings = {"LOADTEST_CLIENTS": str(CLIENTS), "LOADTEST_SECONDS": "1"}
    settings["GARRISON_TOKEN"] = secrets.token_hex(8)
    direct = services_with(**settings)["loadtest"]
    settings |= {"LOADTEST_TARGET": "gateway", "LOADTEST_PLAYERS": "true"}
    services = services_with(**settings, GARRISON_PLAYER_SECRET=secrets.token_hex(16))
    (volume,) = services["server"]["volumes"]

    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        local = {f"--data={volume['target']}": f"--data={data}"}
        server, address = listen(stack, services["server"], local)
        local = {"server:7700": address}
        gateways = [listen(stack, services["gateway"], local) for _ in range(REPLICAS)]
        loads = [start(stack, direct, local)]
        loads += [start(stack, services["loadtest"], {"gateway:7700": at}) for _, at in gateways]
        for load in loads:
            figures = json.loads(load.communicate(timeout=PATIENCE)[0])
            assert (load.returncode, figures["clients"]) == (0, CLIENTS), figures

        for gateway, _ in gateways:
            gateway.terminate()
            assert gateway.wait(PATIENCE) == 0
        server.terminate()
        assert server.wait(PATIENCE) == 0
        assert any(Path(data).iterdir()), "the world was not kept in the volume"
    print("The Compose services ran.")


if __name__ == "__main__":
    main()
