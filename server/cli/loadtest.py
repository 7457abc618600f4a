"""The command that plays many clients against a running server."""

import json
import os
from pathlib import Path
from typing import Any

import click

from ...protocol import ServerError
from ...protocol.address import DEFAULT_ADDRESS
from . import common
from .common import (
    BAD_INPUT,
    FAILED,
    Finite,
    as_bad_input,
    exit_with_error,
    print_json,
    progress_bar,
)
from .remote import connection, world_option

# Python keeps these, so each costs much.
PLAIN_MIRRORS = 4
# Past this share of a core, the figures are of the load test and not of the server.
BUSY_SHARE = 0.9


def _secret() -> str:
    from ..net.access import SECRET_VARIABLE, AccessError, player_secret

    with as_bad_input(AccessError):
        secret = player_secret(os.environ)
    if secret is None:
        exit_with_error(f"--players needs the server's secret in {SECRET_VARIABLE}", BAD_INPUT)
    return secret


def _map_of(address: str, token: str | None, ca: Path | None, world: str | None) -> Any:
    with connection(address, token, ca, world) as client:
        if client.welcome["role"] not in ("game", "admin"):
            exit_with_error(
                "the load test moves players, so it needs a token with the role game", BAD_INPUT
            )
        return client.query("map")


@click.command()
@click.argument("addresses", metavar="[ADDRESS]...", nargs=-1)
@click.option(
    "--clients",
    default=100,
    type=click.IntRange(1, 100_000),
    help="The number of clients. Each has a player.",
)
@click.option("--seconds", default=10.0, type=Finite(0.5, 86_400), help="How long to measure.")
@click.option(
    "--rate", default=10.0, type=Finite(0.1, 1000), help="Frames a second for each client."
)
@click.option(
    "--commands",
    default=10.0,
    type=Finite(0, 1000),
    help="Commands a second from each client. Every tenth is a `strike`, and the rest are moves.",
)
@click.option(
    "--moves",
    default="report",
    type=click.Choice(["report", "place"]),
    help="How to send moves. A `place` is answered and timed, and a `report` is not.",
)
@click.option(
    "--radius",
    default=50.0,
    type=Finite(0, 1e6),
    help="How far each client sees around its player, in metres.",
)
@click.option(
    "--encoding",
    default="compact",
    type=click.Choice(["compact", "packed", "plain"]),
    help="The encoding of frames.",
)
@click.option(
    "--budget",
    type=Finite(1, 1e12),
    help="The bytes a second that each client asks to stay within.",
)
@click.option(
    "--players",
    is_flag=True,
    envvar="GARRISON_LOADTEST_PLAYERS",
    help="Give each client a player's token, signed with GARRISON_PLAYER_SECRET.",
)
@click.option(
    "--mirrors",
    type=click.IntRange(0),
    help="How many clients have their mirror checked against the server."
    f" [default: all, or {PLAIN_MIRRORS} with plain]",
)
@click.option(
    "--stalled",
    default=0,
    type=click.IntRange(0, 100_000),
    help="Extra clients that subscribe to everything and never read.",
)
@click.option(
    "--churn",
    default=0.0,
    type=Finite(0, 1000),
    help="How many clients disconnect and come back each second.",
)
@click.option(
    "--max-p99",
    type=Finite(0, 1e9),
    help="Fail if the 99th percentile of command latency is above this many milliseconds.",
)
@click.option(
    "--min-frames",
    type=Finite(0, 1e9),
    help="Fail if the clients average fewer frames a second than this.",
)
@world_option
@common.token
@common.ca
@common.as_json
def loadtest(
    addresses: tuple[str, ...],
    players: bool,
    token: str | None,
    ca: Path | None,
    max_p99: float | None,
    min_frames: float | None,
    as_json: bool,
    **load: Any,
) -> None:
    """Play many clients against a server, and report how it kept up.

    The clients are spread over the addresses, and over all those of a host's name. The default is
    127.0.0.1:7700. It fails on a wrong mirror, an event out of order, a dropped client or a missed
    threshold.
    """
    from ..net.loop import run
    from ..tools.loadtest import LoadSettings, run_load

    addresses, secret = addresses or (DEFAULT_ADDRESS,), _secret() if players else None
    world_map, *_ = [_map_of(address, token, ca, load["world"]) for address in addresses]
    if load["mirrors"] is None:
        load["mirrors"] = PLAIN_MIRRORS if load["encoding"] == "plain" else load["clients"]
    settings = LoadSettings(addresses, token, common.tls_context(ca), secret, **load)
    with progress_bar(addresses[0]) as report:
        try:
            results = run(run_load(settings, world_map, report))
        except ServerError as error:
            exit_with_error(f"cannot spawn the players: {error.message}", FAILED)
        except OSError as error:
            exit_with_error(f"lost the server: {error}", FAILED)
    if as_json:
        print_json(results)
    else:
        for name, value in results.items():
            click.echo(f"{name:<26}{json.dumps(value)}")
    if results["own_cpu_share"] > BUSY_SHARE:
        click.echo("warning: the load test filled its own core; split it into several", err=True)
    failures = {
        "a mirror differed from the server's view": results["wrong_mirrors"],
        "checks of mirrors had no answer": results["unanswered_checks"],
        "events came twice or out of order": results["disordered_events"],
        "clients were dropped, or never got in": results["dropped"],
        "commands took longer than --max-p99": max_p99 is not None
        and results["command_ms"]["p99"] > max_p99,
        "there were fewer frames than --min-frames": min_frames is not None
        and results["frames_per_client_s"] < min_frames,
    }
    if any(failures.values()):
        exit_with_error("; ".join(reason for reason, failed in failures.items() if failed), FAILED)
