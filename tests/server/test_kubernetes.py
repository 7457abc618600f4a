"""The pods of docs/kubernetes.yaml, as local processes. Each has a loopback address of its own."""

import contextlib
import os
import re
import secrets
import subprocess
import sys
from http.client import HTTPConnection
from pathlib import Path

import pytest
import yaml
from clusters import NATS, need_nats

from garrison.protocol import BlockingClient, ServerError
from wire import until

ROOT = Path(__file__).parents[2]
OBJECTS = list(yaml.safe_load_all((ROOT / "docs" / "kubernetes.yaml").read_text()))
SETS = {one["metadata"]["name"]: one["spec"] for one in OBJECTS if "template" in one["spec"]}
SERVICES = {one["metadata"]["name"]: one["spec"] for one in OBJECTS if one["kind"] == "Service"}
PODS = {f"{name}-{at}": spec for name, spec in SETS.items() for at in range(spec["replicas"])}
NETWORK = f"127.{100 + os.getpid() // 256 % 100}.{os.getpid() % 256}"
ADDRESSES = {pod: f"{NETWORK}.{number}" for number, pod in enumerate(PODS, 1)}
SECRET = {
    key: secrets.token_hex(16)
    for key in ("GARRISON_TOKEN", "GARRISON_ADMIN_TOKEN", "NATS_PASSWORD")
}
IMAGE = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}", "GARRISON_HTTP_PORT": "7701"}


def host_names():
    """As the cluster's DNS would give them, the longest first."""
    names = {}
    for service, spec in SERVICES.items():
        for pod, owner in PODS.items():
            if spec["selector"] == owner["template"]["metadata"]["labels"]:
                names[f"{pod}.{service}" if owner.get("serviceName") == service else service] = pod
    return {name: ADDRESSES[names[name]] for name in sorted(names, key=len, reverse=True)}


class Pod:
    def __init__(self, name, folder):
        self.name, self._folder = name, folder / name
        (self._container,) = PODS[name]["template"]["spec"]["containers"]
        self._env = IMAGE | (SECRET if "envFrom" in self._container else {})
        for variable in self._container["env"]:
            match variable.get("valueFrom"):
                case {"fieldRef": {"fieldPath": "metadata.name"}}:
                    value = name
                case {"secretKeyRef": {"key": key}}:
                    value = SECRET[key]
                case _:
                    value = self._local(variable["value"])
            self._env[variable["name"]] = value

    def _local(self, text):
        text = re.sub(r"\$\((\w+)\)", lambda found: self._env[found[1]], text)
        text = re.sub(r"0\.0\.0\.0|127\.0\.0\.1", ADDRESSES[self.name], text)
        for name, address in host_names().items():
            text = re.sub(rf"{re.escape(name)}(?=:\d+\b)|(?<=--advertise=){name}$", address, text)
        return text.replace("=/data", f"={self._folder}")

    def start(self, stack):
        program = NATS if self._container["image"].startswith("nats:") else "garrison"
        command = [program, *map(self._local, self._container["args"])]
        with self._folder.with_suffix(".log").open("a") as log:
            self.process = subprocess.Popen(command, env=self._env, stdout=log, stderr=log)
        stack.enter_context(self.process)
        stack.callback(self.process.kill)

    def passes_its_probes(self):
        assert self.process.poll() is None, self._folder.with_suffix(".log").read_text()
        for probe in (one["httpGet"] for key, one in self._container.items() if "Probe" in key):
            with contextlib.closing(HTTPConnection(ADDRESSES[self.name], probe["port"], 30)) as web:
                try:
                    web.request("GET", probe["path"])
                    if web.getresponse().status != 200:
                        return False
                except OSError:
                    return False
        return True

    def delete(self):
        hook = map(self._local, self._container["lifecycle"]["preStop"]["exec"]["command"])
        subprocess.run(list(hook), env=self._env, check=True)
        self.process.terminate()
        assert self.process.wait(30) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="needs many loopback addresses")
def test_the_pods_join_and_a_deleted_server_hands_over_its_worlds(tmp_path):
    need_nats()

    def connect():
        address, token = f"{host_names()['garrison']}:7700", SECRET["GARRISON_ADMIN_TOKEN"]
        return BlockingClient(address, token=token)

    def ask(**request):
        with connect() as client:
            return client.request(request)

    def default_world():
        with contextlib.suppress(ServerError), connect() as client:
            return client.welcome["world_name"]
        return None

    def running():
        """Each world's server. A gateway has no world to join until a server has come."""
        try:
            worlds = ask(op="worlds")
        except ServerError:
            return {}
        return {one["name"]: one["server"] for one in worlds if one["state"] == "running"}

    pods = [Pod(name, tmp_path) for name in PODS]
    servers = [pod for pod in pods if "server" in pod.name]
    last = servers[-1]
    with contextlib.ExitStack() as stack:
        for pod in pods:
            pod.start(stack)
        until(lambda: all(pod.passes_its_probes() for pod in pods), 90)
        until(lambda: len(running()) == len(servers), 60)
        assert running() == {pod.name: pod.name for pod in servers}

        last.delete()
        assert running()[last.name] != last.name
        last.start(stack)
        until(last.passes_its_probes, 60)

        # With its first world gone, it is drained through a gateway.
        ask(op="destroy_world", name=last.name)
        # If that server was the first to come, the gateway takes a moment to choose another world.
        until(lambda: default_world() not in (None, last.name))
        assert ask(op="create_world", name="cave", scenario="pit")["server"] == last.name
        last.delete()
        assert running()["cave"] != last.name
