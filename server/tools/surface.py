"""The Python names and the command line that programs may rely on."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import pairwise

import click

from ...protocol import Axes, Client, LocalServer, MapMirror, Mirror, Move, Pose, Surface
from ...systems import facade, steps
from ...systems.plugins import Command, Game, Query, System
from ...systems.steps import Npc, Step
from ..cli import garrison
from ..world.world import World
from .catalogue import summary

MODULES = (
    "garrison.server",
    "garrison.protocol",
    "garrison.systems.steps",
    "garrison.systems.plugins",
    "garrison.components",
)
# What is public of the members that Npc inherits. The others serve our own systems.
FROM_ACTOR = (
    "id", "name", "type", "type_name", "side", "alive", "health", "position", "z", "has",
    "set_condition", "has_trait", "timer_running", "can_reach", "weapon", "in_hand", "loaded",
    "emit", "game", "entity", "get", "add", "remove", "target_at", "conscious",
)  # fmt: skip
GAME = (
    "now", "hour", "variable", "actor", "each", "singleton", "command", "query", "emit", "random",
)  # fmt: skip
# By function: the parameters that only our own declarations use.
OUR_PARAMETERS = {"apply": ("systems", "_"), "component": ("key", "saved"), "service": ("tuning",)}
# The exported types and constants that have no table of members.
VALUES = {
    "StepTuning": "The base of a step's settings. Give each a default and a description, with"
    " pydantic's `Field`.",
    "Seconds": "A tuning value in seconds, from 0 to a million.",
    "Span": "A tuning value of two times in seconds, `[least, most]`. Draw from it with"
    " `npc.random(*span)`.",
    "TimeOrSpan": "As `Span`, but a scenario may give one number for both times.",
    "Heading": "A tuning value that is a direction, in degrees.",
    "Place": "A tuning value that is a point or a node's name.",
    "DataValues": "A tuning value that is a table of numbers, text and booleans, as `data` is.",
    "DataSums": "A tuning value that is a table of numbers.",
    "DataKeys": "A tuning value that is a list of keys of `data`.",
    "Metres": "A tuning value in metres, from 0 to 10,000.",
    "Angle": "A tuning value in degrees, from 0 to 360.",
    "Share": "A tuning value from 0 to 1: a share or a chance.",
    "Name": "A tuning value that is a short name, such as an action's.",
    "NodeTag": "A tuning value that is one of the tags of a node.",
    "Gait": "A speed of movement: `creep`, `walk` or `run`.",
    "Point": "A position, as (x, y) in metres.",
    "Spot": "A `Point` on a level with floors. It is still the pair (x, y), and has its height as"
    " `z`. Make one with `Spot(x, y, z)`.",
    "Tactic": "What `npc.combat.tactic` gives, or else `retreat`.",
    "Outcome": "A step's answer: a `Wait`, a `Done`, a `Push` or a `Recall`.",
    "Is": "The bit of each shipped condition, by its name in capitals, such as `Is.HAS_TARGET`.",
    "HIT_REACTION": "The conditions in which an NPC has no control of its body: `recoiling`,"
    " `floored`, `grappling` and `falling`.",
    "MOVE_ENDS": "The wakes that end a move: `Wake.ARRIVED` and `Wake.STUCK`.",
    "Beam": "A beam that is being channelled. Keep it in the step's state, and pass it back to"
    " `npc.abilities`. Its fields are not public.",
}


def _own(*kinds: type) -> dict[type, tuple[str, ...]]:
    """Every member without an underscore, with the annotated ones in the order of the source."""
    names = {kind: {**inspect.get_annotations(kind), **vars(kind)} for kind in kinds}
    return {kind: tuple(name for name in names[kind] if name[0] != "_") for kind in kinds}


MEMBERS: dict[type, tuple[str, ...]] = {
    **_own(World, Client, Mirror, MapMirror, Axes, LocalServer),
    Pose: Pose._fields,
    Move: Move._fields,
    Surface: Surface._fields,
    Step: ("tuning", "obeys_attack_orders", "refuse", "start", "resume", "child_ended", "stop"),
    **_own(steps.Wait, steps.Done, steps.Push, steps.Recall, steps.Refusal, steps.Wake),
    Npc: tuple(dict.fromkeys((*FROM_ACTOR, *_own(Npc)[Npc]))),
    **_own(facade.Nodes, facade.Node, facade.Map, facade.Fact, facade.Duties, facade.Waypoint),
    **_own(facade.Data, facade.Fixture, facade.Positions, facade.Position),
    **_own(facade.Orders, facade.MoveOrder, facade.SteerOrder, facade.AnimateOrder),
    **_own(facade.NodeOrder, facade.GuideOrder, facade.Disturbance, facade.Alarm, facade.Combat),
    **_own(facade.Abilities, facade.Mood, facade.Squad, facade.Pack, facade.Riding),
    Game: GAME,
    System: ("game", "process", *(name for name in vars(System) if name.startswith("on_"))),
    Command: ("apply", "for_player"),
    Query: ("apply", "for_player"),
}


def exports(module: str) -> list[str]:
    return list(import_module(module).__all__)


def call(owner: object, name: str) -> str:
    """As it is written in use: with its parameters and their defaults, unless it is a property."""
    member = getattr(owner, name, None)
    if not callable(member):
        return name
    hidden = ("self", *OUR_PARAMETERS.get(name, ()))
    parameters = (
        str(parameter.replace(annotation=parameter.empty))
        for parameter in inspect.signature(member).parameters.values()
        if parameter.name not in hidden
    )
    return f"{name}({', '.join(parameters)})"


@cache
def _attribute_docstrings(kind: type) -> dict[str, str]:
    """Python does not keep the string that follows an annotated attribute, so read the source."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(kind))).body
    assert isinstance(definition, ast.ClassDef)
    found = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                found[name] = " ".join(text.split())
    return found


def meaning(kind: type, name: str) -> str:
    """The first paragraph of a member's docstring; empty if it has none."""
    member = getattr(kind, name, None)
    has_docstring = callable(member) or isinstance(member, property)
    return summary(member) if has_docstring else _attribute_docstrings(kind).get(name, "")


def functions() -> Iterator[tuple[str, str]]:
    """How each exported function is called, and what it does. A paragraph on "Ours" is left out."""
    for module in map(import_module, MODULES):
        for name in module.__all__:
            if inspect.isfunction(function := getattr(module, name)):
                paragraphs = (inspect.getdoc(function) or "").split("\n\n")
                text = " ".join(part for part in paragraphs if not part.startswith("Ours "))
                yield call(module, name), " ".join(text.split())


def commands() -> Iterator[tuple[click.Command, click.Context]]:
    for name, command in garrison.commands.items():
        yield command, click.Context(command, info_name=f"garrison {name}", show_default=True)
