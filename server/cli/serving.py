"""The commands that listen for clients: serve and view."""

import json
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import click
import structlog

from ...protocol.messages import slot_name
from ..cluster.settings import JoinError, Joining
from ..history.ring import DEFAULT_WINDOW, Window
from ..net import serve as network
from ..net import startup
from ..net.access import AccessError
from ..net.catalog import MAIN_WORLD
from ..net.child_output import announce, protect_output
from ..net.ports import ListenError, Ports
from ..tools.printable import printable
from . import common
from .common import FILE, Finite, as_bad_input
from .joining import nats_of, nats_options

HTTP_PORT = 7701
F = TypeVar("F", bound=Callable[..., Any])
P = TypeVar("P", bound=Ports)


class Port(click.Option):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        """Ignores a URL: Kubernetes and Docker set NAME_PORT to one for every service."""
        value = super().resolve_envvar_value(ctx)
        if value and value.lower().startswith(("tcp://", "udp://", "sctp://")):
            structlog.get_logger().info("a service's address is ignored", variable=self.envvar)
            return None
        return value


LISTENING = (
    click.option("--host", default="127.0.0.1", help="The address to listen on."),
    click.option(
        "--port",
        cls=Port,
        default=7700,
        type=click.IntRange(0, 65535),
        help="The TCP port. 0 picks a free one.",
    ),
    click.option(
        "--http-port",
        cls=Port,
        type=click.IntRange(0, 65535),
        help="The port for the viewer, WebSocket and metrics. [default: 7701; free if --port is 0]",
    ),
    click.option(
        "--allow-origin", multiple=True, metavar="URL", help="A web site whose pages may connect."
    ),
    click.option("--tokens", type=FILE, help="A file with a role and a token on each line."),
    click.option(
        "--open", is_flag=True, help="Allow an address that is not loopback, with no tokens."
    ),
    click.option("--tls-cert", type=FILE, help="A PEM certificate, for TLS on both ports."),
    click.option(
        "--tls-key", type=FILE, help="The certificate's private key, if it is in another file."
    ),
    common.as_json,
)
speed = click.option(
    "--speed",
    default=1.0,
    type=Finite(0.001, 1000),
    help="The clock's speed, as a multiple of real time.",
)


def listening(command: F) -> F:
    for option in reversed(LISTENING):
        command = option(command)
    return command


def _protect_output(_context: click.Context, _option: click.Parameter, exit_on_eof: bool) -> bool:
    if exit_on_eof:
        protect_output()
    return exit_on_eof


def _link_to_parent(_context: click.Context, _option: click.Parameter, port: int | None) -> None:
    if port is not None:
        from ..net.parent_link import link_to_parent

        try:
            link_to_parent(port)
        except OSError as error:
            raise click.BadParameter(f"no game listens on 127.0.0.1:{port}: {error}") from None


def ports_of(kind: type[P], given: dict[str, Any]) -> P:
    """Takes its fields out of the options that were given."""
    if given["http_port"] is None:
        given["http_port"] = HTTP_PORT if given["port"] else 0
    return kind(**{field.name: given.pop(field.name) for field in fields(kind)})


def read_environment(command: click.Command) -> None:
    for option in command.params:
        option.envvar = "GARRISON_" + option.opts[0].lstrip("-").replace("-", "_").upper()


def _listen(what: str, as_json: bool, given: dict[str, Any], joining: Joining | None) -> None:
    options = ports_of(network.Options, given)

    def ready(ports: dict[str, int], actors: int) -> None:
        say = announce if options.exit_on_eof else click.echo
        if as_json:
            say(json.dumps(ports))
            return
        host = f"[{options.host}]" if ":" in options.host else options.host
        address, secure = f"{host}:{ports['port']}", options.tls_cert is not None
        say(f"Serving {printable(what)} ({actors} actors) on {address}. Ctrl-C stops it.")
        say(f"Viewer: http{'s' * secure}://{host}:{ports['http_port']}/")
        say(f"Or in a terminal: garrison watch {'tls://' * secure}{address}")

    with as_bad_input(ListenError, AccessError, JoinError):
        source = given["file"] if "file" in given else startup.LiveSource(**given)
        sys.exit(network.serve(source, joining, options, ready))


def _name(_context: click.Context, _option: click.Parameter, name: str | None) -> str | None:
    try:
        return None if name is None else slot_name(name)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _joining(given: dict[str, Any]) -> Joining | None:
    """Takes its options out of those that were given."""
    nats, advertise, ca = nats_of(given), given.pop("advertise"), given.pop("ca")
    if nats is None:
        if advertise:
            raise click.UsageError("--advertise goes with --nats.")
        return None
    if given["name"] is None:
        raise click.UsageError("--nats needs --name, which no other server of the cluster has.")
    return Joining(nats, given["name"], advertise, common.tls_context(ca))


@click.command()
@click.argument("scenario", default="outpost")
@listening
@speed
@common.plugin
@click.option("--paused", is_flag=True, help="Start paused, until a client steps or resumes.")
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder to keep the world in.",
)
@click.option(
    "--snapshot-seconds",
    default=60.0,
    type=Finite(0.1, 1e6),
    help="Simulated seconds between two snapshots in the data folder.",
)
@click.option(
    "--durable", is_flag=True, help="Wait for the disk at each commit, to survive a loss of power."
)
@common.record
@click.option(
    "--record-megabytes",
    type=click.IntRange(1),
    help="The recording's largest size. Beyond it, the oldest part is dropped.",
)
@click.option(
    "--history-seconds",
    default=DEFAULT_WINDOW.seconds,
    type=Finite(0, 1e6),
    help="Simulated seconds to keep in memory, so that a debugger can wind back. 0 keeps none.",
)
@click.option(
    "--history-megabytes",
    default=DEFAULT_WINDOW.megabytes,
    type=Finite(0.1, 4000),
    help="The most memory for that history. Beyond it, the oldest part is dropped.",
)
@click.option("--watch/--no-watch", default=True, help="Reload the scenario when its files change.")
@click.option(
    "--scenarios",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of scenarios that `create_world` may name, beside the shipped ones.",
)
@click.option(
    "--max-worlds",
    default=256,
    type=click.IntRange(1),
    help="The most worlds in this server at once, with its first.",
)
@nats_options
@click.option(
    "--name",
    callback=_name,
    help="The name of the first world, and of this server in a cluster. [default: main]",
)
@click.option(
    "--advertise",
    metavar="HOST",
    help="The host at which gateways and other servers reach this one. [default: --host, or if that"
    " is 0.0.0.0, this machine's name]",
)
@common.ca
@click.option(
    "--parent-port",
    type=click.IntRange(1, 65535),
    is_eager=True,  # so that the game is told of a mistake in another option
    expose_value=False,
    callback=_link_to_parent,
    help="Connect to this port of 127.0.0.1, and use that in place of standard input and output,"
    " for a game that has no pipes. A byte that arrives there ends the input.",
)
@click.option(
    "--exit-on-eof",
    is_flag=True,
    is_eager=True,  # before a plugin can print
    callback=_protect_output,
    help="Save and exit when standard input closes, for a game that starts the server.",
)
@common.seed
@common.npcs
@common.threads
def serve(as_json: bool, history_seconds: float, history_megabytes: float, **given: Any) -> None:
    """Run a scenario in real time, until SIGINT or SIGTERM.

    Every option also reads GARRISON_<NAME>, such as GARRISON_PORT.
    """
    if given["record_megabytes"] and not given["record"]:
        raise click.UsageError("--record-megabytes goes with --record.")
    source_of = click.get_current_context().get_parameter_source
    asked_for = any(
        source_of(name) != click.core.ParameterSource.DEFAULT
        for name in ("history_seconds", "history_megabytes")
    )
    window = Window(history_seconds, history_megabytes, asked_for) if history_seconds else None
    joining = _joining(given)
    more = {"history": window, "name": given["name"] or MAIN_WORLD}
    _listen(given["scenario"], as_json, given | more, joining)


read_environment(serve)


@click.command()
@click.argument("file", type=FILE)
@listening
@speed
@common.plugin
def view(as_json: bool, **given: Any) -> None:
    """Serve a recording, to watch in the viewer and seek to any tick."""
    _listen(str(given["file"]), as_json, given | {"paused": True, "exit_on_eof": False}, None)
