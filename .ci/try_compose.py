"""Validates docker-compose.yml, and runs its services as local processes on loopback.

They use the `garrison` that is installed beside this Python, and this machine's `nats-server`.
"""

import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from garrison.protocol import BlockingClient

ROOT = Path(__file__).parents[1]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
PATH = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
CLIENTS, REPLICAS, PATIENCE = 4, 2, 60


def compose(*arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    fetched = shutil.which(ROOT / "build/compose/bin/docker-compose")
    if not fetched and subprocess.call("docker compose version >/dev/null 2>&1", shell=True):
        sys.exit("this needs `docker compose`, or the docker-compose that .ci/run fetches")
    program = [fetched] if fetched else ["docker", "compose"]
    command = [*program, "--env-file", os.devnull, *arguments]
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


def services_with(profile: str, **variables: str) -> Any:
    config = compose(f"--profile={profile}", "config", "--format=json", **variables)
    assert config.returncode == 0, config.stderr
    return json.loads(config.stdout)["services"]


def listen(
    stack: ExitStack, service: Any, local: dict[str, str], **variables: str
) -> tuple[subprocess.Popen[bytes], str]:
    """Starts a server or a gateway, and runs its health check. Also returns its address."""
    assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
    local = local | {"--host=0.0.0.0": "--host=127.0.0.1"}
    process = start(stack, service, local, GARRISON_PORT="0", GARRISON_JSON="1", **variables)
    assert process.stdout
    ports = json.loads(process.stdout.readline())
    env = PATH | {"GARRISON_HTTP_PORT": str(ports["http_port"])}
    check = service.get("healthcheck", {}).get("test", [])[1:] or instruction("HEALTHCHECK")
    subprocess.run(check, env=env, check=True, timeout=PATIENCE)
    return process, f"127.0.0.1:{ports['port']}"


def try_one_server() -> None:
    settings = {"LOADTEST_CLIENTS": str(CLIENTS), "LOADTEST_SECONDS": "1"}
    settings["GARRISON_TOKEN"] = secrets.token_hex(8)
    direct = services_with("loadtest", **settings)["loadtest"]
    settings |= {"LOADTEST_TARGET": "gateway", "LOADTEST_PLAYERS": "true"}
    services = services_with("loadtest", **settings, GARRISON_PLAYER_SECRET=secrets.token_hex(16))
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


def answers(port: int, path: str) -> bool:
    with suppress(OSError), closing(HTTPConnection("127.0.0.1", port, PATIENCE)) as web:
        web.request("GET", path)
        return web.getresponse().status == 200
    return False


def start_nats(stack: ExitStack, service: Any, data: str) -> str:
    """Starts it, and requests the page of its health check. Returns its address."""
    program = shutil.which("nats-server") or shutil.which("/usr/sbin/nats-server")
    assert program, "this needs nats-server"
    assert "ports" not in service
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as two,
    ):
        port, http_port = one.getsockname()[1], two.getsockname()[1]
    (volume,), check = service["volumes"], urlsplit(service["healthcheck"]["test"][-1])
    local = {
        f"--store_dir={volume['target']}": f"--store_dir={data}/nats",
        "--addr=0.0.0.0": "--addr=127.0.0.1",
        "--port=4222": f"--port={port}",
        f"--http_port={check.port}": f"--http_port={http_port}",
    }
    assert local.keys() <= set(service["command"]), service["command"]
    command = [program, *(local.get(word, word) for word in service["command"])]
    process = stack.enter_context(subprocess.Popen([*command, f"--log={data}/nats.log"]))
    stack.callback(process.kill)
    until = time.monotonic() + PATIENCE
    while not answers(http_port, check.path):
        assert process.poll() is None and time.monotonic() < until, "NATS did not start"
        time.sleep(0.1)
    return f"127.0.0.1:{port}"


def try_cluster() -> None:
    token, admin = secrets.token_hex(8), secrets.token_hex(8)
    services = services_with("cluster", GARRISON_TOKEN=token)
    assert f"--pass={token}" in services["nats"]["command"], "NATS must never be left open"
    settings = {"GARRISON_ADMIN_TOKEN": admin, "NATS_PASSWORD": secrets.token_hex(8)}
    services = services_with("cluster", GARRISON_TOKEN=token, **settings)

    with tempfile.TemporaryDirectory() as data, ExitStack() as stack:
        nats = start_nats(stack, services["nats"], data)

        def join(name: str, local: dict[str, str]) -> tuple[subprocess.Popen[bytes], str]:
            url = services[name]["environment"]["GARRISON_NATS"]
            assert url.endswith("@nats:4222")
            return listen(
                stack, services[name], local, GARRISON_NATS=url.replace("nats:4222", nats)
            )

        servers = []
        for name in ("harbour", "cellars"):
            (volume,) = services[name]["volumes"]
            local = {f"--data={volume['target']}": f"--data={data}/{name}"}
            servers.append(join(name, local | {f"--advertise={name}": "--advertise=127.0.0.1"})[0])
        gateway, address = join("cluster-gateway", {})

        with BlockingClient(address, PATIENCE, token, world="cellars") as client:
            client.subscribe()
            until = time.monotonic() + PATIENCE
            while not any(one["kind"] == "transferred_in" for one in client.frame()["events"]):
                assert time.monotonic() < until, "nobody came from the harbour"
        with BlockingClient(address, PATIENCE, admin, world="harbour") as client:
            drained = client.request({"op": "drain", "server": "cellars"})
            assert drained == {"moved": {"cellars": "harbour"}}, drained
            assert client.create_world("cave", "outpost")["server"] == "harbour"
        for process in (gateway, *servers):
            process.terminate()
            assert process.wait(PATIENCE) == 0


def main() -> None:
    assert "GARRISON_TOKEN" in compose("config", "-q").stderr, "it must insist on a token"
    plain = compose("config", "--services", GARRISON_TOKEN=secrets.token_hex(8))
    assert sorted(plain.stdout.split()) == ["gateway", "server"], plain
    try_one_server()
    try_cluster()
    print("The Compose services ran.")


if __name__ == "__main__":
    main()
