"""The commands that talk to a running server: watch and send."""

import itertools
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click
from pydantic import BaseModel

from ...config.faults import unknown
from ...protocol import BlockingClient, ServerError
from ...protocol.client import DEFAULT_HOST, DEFAULT_PORT, split_address
from ...protocol.framing import BrokenFrameError
from ...protocol.messages import REQUESTS
from ...systems.stage import COMMANDS
from ..queries import QUERIES
from . import common
from .common import BAD_INPUT, FAILED, complain, print_json

DEFAULT_ADDRESS = f"{DEFAULT_HOST}:{DEFAULT_PORT}"
CONNECT_SECONDS = 10.0
CLOCK_OPS = ("pause", "resume", "step", "speed", "status")


@contextmanager
def connection(address: str) -> Iterator[BlockingClient]:
    try:
        split_address(address)
    except ValueError as error:
        complain(str(error), BAD_INPUT)
    try:
        client = BlockingClient(address, CONNECT_SECONDS)
    except (OSError, UnicodeError, ServerError, BrokenFrameError, KeyError, TypeError) as error:
        code = getattr(error, "errno", None) or 0
        reason = os.strerror(code) if code > 0 else str(error) or "no answer"
        complain(
            f"cannot reach a server at {address}: {reason}; is `garrison serve` running?", FAILED
        )
    with client:
        client.timeout = None  # a paused server says nothing for as long as it likes
        try:
            yield client
        except ServerError as error:
            complain(error.message, BAD_INPUT)
        except BrokenPipeError:
            raise
        except OSError as error:
            complain(f"lost the server at {address}: {error}", FAILED)


def _is_text(verb: str, key: str) -> bool:
    """Whether a field takes only text, so that `name=007` stays as it was typed."""
    model: type[BaseModel] = COMMANDS.get(verb) or QUERIES.get(verb) or REQUESTS[verb]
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
            complain(f'"{pair}" should be key=value, such as at=3,4', BAD_INPUT)
        quoted = len(text) > 1 and text[0] == text[-1] == '"'
        fields[key] = text if _is_text(verb, key) and not quoted else _value(text)
    return fields


@click.command()
@click.argument("verb", metavar="COMMAND")
@click.argument("pairs", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--to", "address", default=DEFAULT_ADDRESS, metavar="ADDRESS", help="The server.")
@click.option("--json", is_flag=True, expose_value=False, hidden=True)
def send(verb: str, pairs: tuple[str, ...], address: str) -> None:
    """Send one command, and print its result as JSON.

    COMMAND may also be a query, or pause, resume, step, speed or status. A point is x,y.

    \b
    garrison send spawn type=player side=raiders name=hero at=12,20
    garrison send why actor=sentry
    """
    known = [*COMMANDS, *QUERIES, *CLOCK_OPS]
    if verb not in known:
        complain(unknown("command", verb, known), BAD_INPUT)
    fields = _fields(verb, pairs)
    request = {"op": verb} if verb in CLOCK_OPS else {"op": "query", "what": verb}
    with connection(address) as client:
        if verb in COMMANDS:
            print_json(client.command(fields | {"do": verb}))
        else:
            print_json(client.request(fields | request))


@click.command()
@click.argument("address", default=DEFAULT_ADDRESS)
@click.option("--frames", "count", type=click.IntRange(1), help="Stop after so many frames.")
@common.as_json
def watch(address: str, count: int | None, as_json: bool) -> None:
    """Show a live map and event feed, or print frames as JSON lines."""
    with connection(address) as client, suppress(KeyboardInterrupt):
        if not as_json:
            from .screen import show

            show(client, count)
            return
        client.subscribe()
        for frame in itertools.islice(client.frames(), count):
            frame.pop("ref", None)
            print_json(frame)
