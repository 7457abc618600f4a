"""The Python names and the command line that programs may rely on."""

import inspect
from collections.abc import Iterator
from importlib import import_module

import click

from ...protocol import Client, Mirror
from ...systems.steps import Npc, Step
from ..cli import garrison
from ..world.world import World

MODULES = ("garrison.server", "garrison.protocol", "garrison.systems.steps")
# The rest of Npc serves the shipped steps, and may change with them.
NPC = (
    "id", "name", "side", "alive", "health", "position", "heading", "state", "now",
    "alert", "level", "target", "target_at", "sees_target", "under_way", "has", "has_trait",
    "distance_to", "bearing_to", "can_reach", "line_of_sight", "nearest_way", "random",
    "stand", "go_to", "desire", "face", "look_at", "glance", "look_ahead",
    "act", "say", "emit", "keep_steady", "engage", "circle", "strike", "give_up",
)  # fmt: skip


def _own(kind: type) -> tuple[str, ...]:
    return tuple(name for name in vars(kind) if not name.startswith("_"))


MEMBERS: dict[type, tuple[str, ...]] = {
    World: _own(World),
    Client: _own(Client),
    Mirror: _own(Mirror),
    Step: ("refuse", "start", "resume", "child_ended", "stop"),
    Npc: NPC,
}


def exports(module: str) -> list[str]:
    return list(import_module(module).__all__)


def call(kind: type, name: str) -> str:
    """As it is written in use: with its parameters and their defaults, unless it is a property."""
    member = getattr(kind, name)
    if not callable(member):
        return name
    parameters = (
        str(parameter.replace(annotation=parameter.empty))
        for parameter in inspect.signature(member).parameters.values()
        if parameter.name != "self"
    )
    return f"{name}({', '.join(parameters)})"


def commands() -> Iterator[tuple[click.Command, click.Context]]:
    for name, command in garrison.commands.items():
        yield command, click.Context(command, info_name=f"garrison {name}", show_default=True)
