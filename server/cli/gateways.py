"""The commands for players' machines: gateway and token."""

import json
import os
import ssl
from pathlib import Path
from typing import Any

import click

from ...protocol.address import DEFAULT_ADDRESS, TLS, split_address
from ..cluster.settings import JoinError
from ..net.access import SECRET_VARIABLE, AccessError, Tokens, player_secret
from ..net.catalog import MAIN_WORLD
from ..net.loop import run
from ..net.ports import ListenError, Ports
from . import common
from .common import BAD_INPUT, Finite, as_bad_input, exit_with_error
from .joining import nats_of, nats_options
from .serving import listening, ports_of, read_environment


@click.command()
@click.argument("address", default=DEFAULT_ADDRESS)
@listening
@click.option(
    "--world-token",
    help="The token to give the server. By default, it tries its own, the highest first.",
)
@common.ca
@nats_options
@common.threads
def gateway(
    address: str, world_token: str | None, ca: Path | None, as_json: bool, **given: Any
) -> None:
    """Serve the clients of the server at ADDRESS, or of a cluster, until SIGINT or SIGTERM.

    Every option also reads GARRISON_<NAME>, such as GARRISON_PORT.
    """
    from ..gateway.front import GatewayFront, ServerFront
    from ..gateway.hub import WorldAddress
    from ..gateway.serve import serve
    from ..gateway.upstream import LinkError

    ports, nats = ports_of(Ports, given), nats_of(given)
    source = click.get_current_context().get_parameter_source("address")
    if nats and source == click.core.ParameterSource.COMMANDLINE:
        raise click.UsageError("Give either ADDRESS or --nats.")
    tls = common.tls_context(ca) or (
        ssl.create_default_context() if address.startswith(TLS) else None
    )

    def make_front(tokens: Tokens) -> GatewayFront:
        if nats is None:
            return ServerFront(WorldAddress(address, world_token, tls), tokens)
        from ..cluster.front import ClusterFront

        return ClusterFront(nats, world_token, tls, tokens)

    def ready(opened: dict[str, int]) -> None:
        if as_json:
            click.echo(json.dumps(opened))
            return
        host = f"[{ports.host}]" if ":" in ports.host else ports.host
        click.echo(
            f"A gateway to {nats or address} is on {host}:{opened['port']}. Ctrl-C stops it."
        )
        click.echo(f"Viewer: http{'s' * bool(ports.tls_cert)}://{host}:{opened['http_port']}/")

    with as_bad_input(ValueError):
        split_address(address)
    try:
        run(serve(make_front, ports, ready))
    except (ListenError, AccessError, JoinError) as error:
        exit_with_error(str(error), BAD_INPUT)
    except LinkError as error:
        hint = "; give the gateway one of its tokens" * (error.code == "unauthorized")
        exit_with_error(f"{address} refused the gateway: {error}{hint}", BAD_INPUT)


read_environment(gateway)


@click.command()
@click.option("--actor", required=True, metavar="NAME", help="The name of the player's actor.")
@click.option("--world", default=MAIN_WORLD, metavar="NAME", help="The name of its world.")
@click.option("--seconds", default=3600.0, type=Finite(-1e9, 1e9), help="How long the token lasts.")
def token(actor: str, world: str, seconds: float) -> None:
    """Print a token of the role `player`, signed with GARRISON_PLAYER_SECRET."""
    from ..net import player_tokens

    for option, name in (("--actor", actor), ("--world", world)):
        if not player_tokens.is_name(name):
            raise click.BadParameter("should be a name of 1 to 63 bytes", param_hint=option)
    with as_bad_input(AccessError):
        secret = player_secret(os.environ)
    if secret is None:
        exit_with_error(f"set {SECRET_VARIABLE} to the secret that the server has", BAD_INPUT)
    click.echo(player_tokens.make(secret, actor, world, seconds))
