"""Writes the reference's pages from the declarations, so that they cannot drift from the code."""

import inspect
import json
import posixpath
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

import click
from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from ...protocol.messages import REQUESTS
from ...systems.core import COMMANDS, EVENTS, QUERIES
from ...systems.core.actions import ACTIONS
from ...systems.core.conditions import CONDITIONS
from ...systems.core.fields import FIELDS
from ...systems.planner import STEPS
from ...systems.services import SERVICES
from ...systems.targeting import SELECTS
from ..cli import garrison
from ..net import metrics
from . import allowed_values, markdown, surface
from .catalogue import CATALOGUES, summary
from .player_page import player_tables
from .scenario_pages import SCENARIO_PAGES

INDEX = "reference.md"
FOLDER = "reference"
PREFACE = "`make docs` writes this page from the declarations in the code."
T = TypeVar("T")

ON_REQUEST = " Frames have it only if `subscribe` asks for it."


class Page(NamedTuple):
    # From FOLDER, without the suffix.
    name: str
    title: str
    # What the index says that the page has.
    contents: str
    # Headings, paragraphs and tables.
    blocks: Iterable[str]


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> Iterator[str]:
    if listed := list(rows):
        yield markdown.table(heads, listed)


def _model_link(page: str, model: type[BaseModel]) -> str | None:
    """A link from the page to the model's table of scenario keys, if it has one."""
    for name, other in SCENARIO_PAGES.items():
        for heading, listed in other.tables.items():
            if listed is model:
                path = posixpath.relpath(f"scenario/{name}.md", posixpath.dirname(page) or ".")
                return f"[table]({path}#{markdown.anchor(heading)})"
    return None


def _as_written(value: object) -> object:
    """A default as a user would write it: a nested model has only the keys that were set."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, dict):
        return {key: _as_written(inner) for key, inner in value.items()}
    return list(map(_as_written, value)) if isinstance(value, list) else to_jsonable_python(value)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = _as_written(field.get_default(call_default_factory=True))
    return "" if value in (None, [], {}, "") else f"`{json.dumps(value)}`"


def _key_rows(page: str, model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, ...]]:
    """The keys of a nested model that has no table of its own follow the key that holds it."""
    for name, field in model.model_fields.items():
        key = prefix + (field.serialization_alias or name)
        values = allowed_values.of_field(field, lambda inner: _model_link(page, inner) or "table")
        yield f"`{key}`", values, _default(field), field.description or ""
        for inner in allowed_values.nested_models(field.annotation):
            if inner is not model and not _model_link(page, inner):
                yield from _key_rows(page, inner, f"{key}.")


def _section(page: str, heading: str, text: str, model: type[BaseModel]) -> Iterator[str]:
    yield from (f"## {heading}", text)
    yield from _table(("key", "values", "default", "meaning"), _key_rows(page, model))


def _models(page: str, models: Mapping[str, type[BaseModel]]) -> Iterator[str]:
    for name, model in models.items():
        yield from _section(page, f"`{name}`", summary(model), model)


def _by_subject(declared: Mapping[str, T]) -> dict[str, dict[str, T]]:
    """Groups by the declaring folder: `systems/combat` and `systems/steps/combat` are "combat"."""
    subjects: dict[str, dict[str, T]] = {}
    for name in sorted(declared):
        folders = [part for part in declared[name].__module__.split(".") if part != "steps"]
        subjects.setdefault(folders[2], {})[name] = declared[name]
    return dict(sorted(subjects.items()))


def _scenario_pages() -> Iterator[Page]:
    for name, (title, contents, tables) in SCENARIO_PAGES.items():
        page = f"scenario/{name}"
        blocks = [
            block
            for heading, model in tables.items()
            for block in _section(page, heading, " ".join((model.__doc__ or "").split()), model)
        ]
        yield Page(page, f"Scenario keys: {title}", contents, blocks)


def _step_pages() -> Iterator[Page]:
    for subject, steps in _by_subject(STEPS).items():
        page, blocks = f"steps/{subject}", list[str]()
        for name, step in steps.items():
            needs = [f"`{word}`" for word, one in CONDITIONS.items() if step.needs & one.bit]
            text = summary(step) + (f" Needs {' and '.join(needs)}." if needs else "")
            blocks += _section(page, f"`{name}`", text, step.tuning_model)
        yield Page(page, f"Steps: {subject}", markdown.code_list(steps), blocks)


def _command_pages() -> Iterator[Page]:
    for subject, commands in _by_subject(COMMANDS).items():
        page = f"commands/{subject}"
        names = markdown.code_list(commands)
        yield Page(page, f"Commands: {subject}", names, _models(page, commands))


def _conditions() -> Iterator[str]:
    rows = ((f"`{name}`", text) for name, text in CATALOGUES["conditions"]().items())
    return _table(("name", "meaning"), rows)


def _selects() -> Iterator[str]:
    settings = ("delay", "chain_delay", "chain_limit", "keeps")
    yield (
        "The selects are tried in this order. A type changes their settings in"
        " [`targeting.tuning`](scenario/perception.md#targetingtuningselect)."
    )
    rows = (
        (
            f"`{name}`",
            select.summary,
            markdown.code_list(select.stimuli),
            *(f"`{json.dumps(getattr(select, setting))}`" for setting in settings),
        )
        for name, select in SELECTS.items()
    )
    yield from _table(("name", "meaning", "stimuli", *settings), rows)


def _services() -> Iterator[str]:
    for name, service in SERVICES.items():
        yield from _section("services", f"`{name}`", summary(service), service.tuning_model)


def _events() -> Iterator[str]:
    yield (
        "Every event has `seq`, `tick`, `kind` and `actor`, which is nil if the event concerns no"
        " actor. The tables list its other fields."
    )
    for kind, event in sorted(EVENTS.items()):
        yield from (f"## `{kind}`", event.summary)
        rows = (
            (f"`{name}`", allowed_values.of_event_field(event.types[name]), text)
            for name, text in event.fields.items()
        )
        yield from _table(("field", "values", "meaning"), rows)


def _fields() -> Iterator[str]:
    for table_name, fields in FIELDS.items():
        yield f"## Fields of {table_name}"
        rows = (
            (
                f"`{f.name}`",
                allowed_values.of_streamed_field(f),
                f.summary + ON_REQUEST * f.on_request,
            )
            for f in fields
        )
        yield from _table(("field", "values", "meaning"), rows)


def _actions() -> Iterator[str]:
    yield (
        "An action that loops lasts as long as some state does, so its clip should repeat or hold."
        " While one that moves is playing, the server moves the body: play it with no root motion."
        " A game, a scenario or a plugin may also play any other name."
    )
    rows = (
        (f"`{name}`", "yes" * one.loops, "yes" * one.moves, one.summary)
        for name, one in ACTIONS.items()
    )
    yield from _table(("action", "loops", "moves", "the actor"), rows)


def _command_line() -> Iterator[str]:
    yield from _paragraphs(garrison.help)[1:]
    yield "A SCENARIO may also be a folder with a `scenario.toml`. Logs go to standard error."
    for command, context in surface.commands():
        usage = " ".join([context.command_path, *command.collect_usage_pieces(context)[1:]])
        options = (one for one in command.params if isinstance(one, click.Option))
        records = filter(None, (option.get_help_record(context) for option in options))
        yield from (f"## `{usage}`", *_paragraphs(command.help))
        rows = ((f"`{flag}`", _line(text)) for flag, text in records)
        yield from _table(("option", "meaning"), rows)


def _line(text: str) -> str:
    return " ".join(text.split()).replace("<NAME>", "&lt;NAME>")


def _paragraphs(text: str | None) -> list[str]:
    """Leaves out the examples, which click marks with a backspace."""
    parts = inspect.cleandoc(text or "").split("\n\n")
    return [_line(part) for part in parts if "\b" not in part]


def _python() -> Iterator[str]:
    exports = ((f"`{name}`", markdown.code_list(surface.exports(name))) for name in surface.MODULES)
    yield from _table(("module", "has"), exports)
    yield (
        "The classes of `garrison.components` are for `Game.each` and `Npc.get`, and their fields"
        " are not public. [Behaviour](../behaviour.md#writing-a-step) shows how to write a step."
    )
    yield "## Functions"
    functions = dict(surface.functions())
    yield from _table(
        ("function", "meaning"), ((f"`{call}`", functions[call]) for call in functions)
    )
    yield "## Types and constants"
    values = ((f"`{name}`", text) for name, text in surface.VALUES.items())
    yield from _table(("name", "meaning"), values)
    for kind, names in surface.MEMBERS.items():
        yield from (f"## `{kind.__name__}`", summary(kind))
        rows = ((f"`{surface.call(kind, name)}`", surface.meaning(kind, name)) for name in names)
        yield from _table(("member", "meaning"), rows)


def _metrics() -> Iterator[str]:
    rows = ((f"`{name}`", text) for name, text in metrics.summaries().items())
    return _table(("name", "meaning"), rows)


def _chapters() -> dict[str, list[Page]]:
    """The pages, by their heading in the index."""
    return {
        "Scenario keys": list(_scenario_pages()),
        "Steps": list(_step_pages()),
        "Conditions, selects and services": [
            Page("conditions", "Conditions", "What an entry `needs` or `forbids`.", _conditions()),
            Page("selects", "Target selects", "The rules that choose a target.", _selects()),
            Page("services", "Services", "What an NPC does beside its tree.", _services()),
        ],
        "Commands": list(_command_pages()),
        "Queries, messages, events and fields": [
            Page("queries", "Queries", markdown.code_list(QUERIES), _models("queries", QUERIES)),
            Page(
                "messages",
                "Messages from a client",
                markdown.code_list(REQUESTS),
                _models("messages", REQUESTS),
            ),
            Page("events", "Events", "Every kind of event, with its fields.", _events()),
            Page("fields", "Streamed fields", f"The fields of {', '.join(FIELDS)}.", _fields()),
            Page(
                "players",
                "The role player",
                "What a player's token may send and see.",
                player_tables(),
            ),
            Page("actions", "Actions", "Every `action` that shipped content streams.", _actions()),
        ],
        "Running and embedding": [
            Page("command-line", "Command line", "Every command and option.", _command_line()),
            Page("python", "Python", "The public modules and their members.", _python()),
            Page("metrics", "Metrics", "What `/metrics` reports.", _metrics()),
        ],
    }


def _text(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def pages() -> dict[str, str]:
    """The text of the index and of every page, by its path from the docs folder."""
    index = [
        "# Reference",
        f"{PREFACE} Units are metres, seconds and degrees, unless a description names another."
        " A chance or a share runs from 0 to 1.",
    ]
    texts = {}
    for heading, chapter in _chapters().items():
        rows = []
        for page in chapter:
            path = f"{FOLDER}/{page.name}.md"
            back = f"Part of the [reference]({'../' * path.count('/')}{INDEX})."
            texts[path] = _text([f"# {page.title}", f"{back} {PREFACE}", *page.blocks])
            label = page.title.removeprefix(f"{heading}: ")
            rows.append((f"[{label[0].upper()}{label[1:]}]({path})", page.contents))
        index += [f"## {heading}", markdown.table(("page", "has"), rows)]
    return {INDEX: _text(index), **texts}


def write(docs: Path) -> None:
    """Writes every page, and removes the pages and folders in FOLDER that are no longer made."""
    texts = {docs / path: text for path, text in pages().items()}
    for path, text in texts.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    for path in sorted((docs / FOLDER).rglob("*"), reverse=True):
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
        elif path.suffix == ".md" and path not in texts:
            path.unlink()


@click.command()
@click.argument("docs", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(docs: Path) -> None:
    """Writes the reference into the folder DOCS."""
    write(docs)


if __name__ == "__main__":
    main()
