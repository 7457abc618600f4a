"""The commands that talk to a running server: watch and send."""

import itertools
import json
import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click
from pydantic import BaseModel

from ...config.loading.faults import unknown
from ...protocol import BlockingClient, ServerError
from ...protocol.address import DEFAULT_ADDRESS, split_address
from ...protocol.framing import BrokenFrameError
from ...protocol.messages import REQUESTS
from ...systems.core import COMMANDS, QUERIES
from ..tools.floor_view import ViewError
from . import common
from .common import BAD_INPUT, FAILED, as_bad_input, exit_with_error, print_json

CONNECT_SECONDS = 10.0
SERVER_OPS = (
    "pause", "resume", "step", "speed", "status", "reload", "seek",
    "save", "load", "slots", "delete_slot", "worlds", "create_world", "destroy_world", "drain",
)  # fmt: skip

world_option = click.option(
    "--world", metavar="NAME", help="The world to join. [default: the server's first]"
)


@contextmanager
def connection(
    address: str, token: str | None, ca: Path | None, world: str | None, typo: str | None = None
) -> Iterator[BlockingClient]:
    """`typo` is the error to give if no server is there to prove the input right."""
    with as_bad_input(ValueError):
        split_address(address)
    try:
        client = BlockingClient(address, CONNECT_SECONDS, token, 0, common.tls_context(ca), world)
    except ServerError as error:
        exit_with_error(f"the server at {address} refused: {error.message}", FAILED)
    except (OSError, UnicodeError, BrokenFrameError, KeyError, TypeError) as error:
        if typo:
            exit_with_error(typo, BAD_INPUT)
        code = getattr(error, "errno", None) or 0
        reason = (
            os.strerror(code)
            if code > 0 and not isinstance(error, ssl.SSLError)
            else str(error) or "no answer"
        )
        exit_with_error(
            f"cannot reach a server at {address}: {reason}; is `garrison serve` running?", FAILED
        )
    with client:
        client.timeout = None  # a paused server may send nothing for any length of time
        try:
            yield client
        except ServerError as error:
            exit_with_error(error.message, BAD_INPUT)
        except BrokenPipeError:
            raise
        except OSError as error:
            exit_with_error(f"lost the server at {address}: {error}", FAILED)


def _is_text(verb: str, key: str) -> bool:
    """Whether a field takes only text, so that `name=007` stays as it was typed."""
    model: type[BaseModel] | None = COMMANDS.get(verb) or QUERIES.get(verb) or REQUESTS.get(verb)
    if model is None:
        return False
    shape = model.model_json_schema()["properties"].get(key, {})
    return {choice.get("type") for choice in shape.get("anyOf", [shape])} <= {"string", "null"}


def _value(text: str) -> Any:
    for written in (text, f"[{text.strip('()')}]" if "," in text else text):
        with suppress(ValueError, RecursionError):
            return json.loads(written, parse_int=_number)
    return text


def _number(digits: str) -> float:
    return int(digits) if len(digits) < 19 else float(digits)


def _fields(verb: str, pairs: tuple[str, ...]) -> dict[str, Any]:
    fields = {}
    for pair in pairs:
        key, equals, text = pair.encode("utf-8", "replace").decode().partition("=")
        if not key or not equals:
            exit_with_error(f'"{pair}" should be key=value, such as at=3,4', BAD_INPUT)
        quoted = len(text) > 1 and text[0] == text[-1] == '"'
        fields[key] = text if _is_text(verb, key) and not quoted else _value(text)
    return fields


def _send_to_plugin(client: BlockingClient, verb: str, fields: dict[str, Any], typo: str) -> Any:
    """Only the server knows whether one of its plugins has this command or query."""
    as_query = fields | {"op": "query", "what": verb}
    for request in (as_query, {"op": "command", "command": fields | {"do": verb}}):
        try:
            return client.request(request)
        except ServerError as error:
            if error.code not in ("unknown_query", "unknown_command"):
                raise
    return exit_with_error(typo, BAD_INPUT)


@click.command()
@click.argument("verb", metavar="COMMAND")
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option(
    "--to", "address", default=DEFAULT_ADDRESS, metavar="ADDRESS", help="The server's address."
)
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
@world_option
@common.token
@common.ca
def send(
    verb: str,
    pairs: tuple[str, ...],
    address: str,
    world: str | None,
    token: str | None,
    ca: Path | None,
) -> None:
    """Send one command, and print its result as JSON.

    COMMAND may also be a query, or pause, resume, step, speed, status, reload, seek, save, load,
    slots, delete_slot, worlds, create_world, destroy_world or drain. It may be a plugin's. A point
    is x,y.

    \b
    garrison send spawn type=player side=raiders name=hero at=12,20
    garrison send why actor=sentry
    garrison send save slot=quick
    garrison send create_world name=cave scenario=outpost
    """
    known = [*COMMANDS, *QUERIES, *SERVER_OPS]
    typo = None if verb in known else unknown("command", verb, known)
    fields = _fields(verb, pairs)
    request = {"op": verb} if verb in SERVER_OPS else {"op": "query", "what": verb}
    with connection(address, token, ca, world, typo) as client:
        if typo:
            print_json(_send_to_plugin(client, verb, fields, typo))
        elif verb in COMMANDS:
            print_json(client.command(fields | {"do": verb}))
        else:
            print_json(client.request(fields | request))


@click.command()
@click.argument("address", default=DEFAULT_ADDRESS)
@click.option("--frames", "count", type=click.IntRange(1), help="Stop after this many frames.")
@click.option(
    "--floor",
    type=click.IntRange(0),
    help="The floor to show, counted from 0 at the lowest. [default: the one with the most actors]",
)
@click.option(
    "--follow",
    metavar="ACTOR",
    help="Show the floor and the world that this actor is in: a name, or #id.",
)
@world_option
@common.as_json
@common.token
@common.ca
def watch(
    address: str,
    count: int | None,
    floor: int | None,
    follow: str | None,
    world: str | None,
    as_json: bool,
    token: str | None,
    ca: Path | None,
) -> None:
    """Show a live map and event feed, or print frames as JSON lines."""
    if (floor is not None) + (follow is not None) + as_json > 1:
        raise click.UsageError("give only one of --floor, --follow and --json.")
    with connection(address, token, ca, world) as client, suppress(KeyboardInterrupt):
        if not as_json:
            from .screen import show

            with as_bad_input(ViewError):
                show(client, count, floor, follow)
            return
        client.subscribe()
        for frame in itertools.islice(client.frames(), count):
            frame.pop("ref", None)
            print_json(frame)
