"""Whatever has been released is still there."""

from pathlib import Path

from garrison.protocol import BlockingClient, Client
from garrison.protocol.messages import REQUESTS
from garrison.server.net import metrics
from garrison.server.tools import surface
from garrison.server.tools.catalogue import CATALOGUES
from garrison.systems.core import COMMANDS, EVENTS, QUERIES
from garrison.systems.core.fields import FIELDS

# A line is a subject, a colon, and its names. Add to it at a release, and never take away.
RELEASED = Path(__file__).parent / "stored" / "names.txt"


def present():
    found = {module: surface.exports(module) for module in surface.MODULES}
    for kind, names in surface.MEMBERS.items():
        found[kind.__name__] = [name for name in names if surface.meaning(kind, name)]
    for command, context in surface.commands():
        flags = (flag for one in command.params for flag in one.opts + one.secondary_opts)
        found[context.command_path] = [flag for flag in flags if flag.startswith("--")]
    for what, table in (("op", REQUESTS), ("command", COMMANDS), ("query", QUERIES)):
        for name, model in table.items():
            fields = model.model_fields.items()
            found[f"{what} {name}"] = [field.serialization_alias or key for key, field in fields]
    found |= {f"event {kind}": list(event.fields) for kind, event in EVENTS.items()}
    found |= {f"fields of {sheet}": [one.name for one in FIELDS[sheet]] for sheet in FIELDS}
    for what in ("scenarios", "types", "trees", "steps", "conditions", "selects", "services"):
        found[what] = list(CATALOGUES[what]())
    return found | {"metrics": list(metrics.summaries())}


def test_no_released_name_has_gone():
    now, lines = present(), (line.partition(":") for line in RELEASED.read_text().splitlines())
    released = {subject: set(names.split()) for subject, _, names in lines}
    assert released and released.keys() - now.keys() == set()
    gone = {subject: names - set(now[subject]) for subject, names in released.items()}
    assert {subject: names for subject, names in gone.items() if names} == {}


def test_every_public_member_and_exported_step_name_is_described():
    members = [(kind, name) for kind, names in surface.MEMBERS.items() for name in names]
    assert [member for member in members if not surface.meaning(*member)] == []
    functions = {call.partition("(")[0] for call, text in surface.functions() if text}
    described = {*surface.VALUES, *functions, *(kind.__name__ for kind in surface.MEMBERS)}
    assert set(surface.exports("garrison.systems.steps")) - described == set()


def test_the_blocking_client_has_the_calls_of_the_other():
    for name in set(surface.MEMBERS[Client]) - {"connect"}:
        assert surface.call(BlockingClient, name) == surface.call(Client, name)
