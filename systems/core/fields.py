"""All the streamed fields, as C is told of them. Frames, queries and the docs come from these."""

from collections.abc import Mapping

from ...native import Core, enumeration
from .actor_fields import ACTOR_FIELDS
from .field import Field
from .thing_fields import THING_FIELDS
from .words import WordList

FIELDS = {"actors": ACTOR_FIELDS, **THING_FIELDS}
THING_TABLES = tuple(THING_FIELDS)
# The fields that change most often.
FREQUENT_FIELDS = (
    "x",
    "y",
    "heading",
    "look",
    "action",
    "action_tick",
    "action_seconds",
    "step",
    "health",
    "morale",
    "detection",
    "target",
    "role",
    "gait",
)


def packed_order(table: str) -> list[Field]:
    """The fields that change most come first, where their bits of a mask take the fewest bytes."""
    return sorted(FIELDS[table], key=lambda field: [*FREQUENT_FIELDS, field.name].index(field.name))


def declare_fields(core: Core, lists: Mapping[str, WordList]) -> None:
    """Tells C which column each streamed field is read from."""
    for table, fields in FIELDS.items():
        bits = {field.name: bit for bit, field in enumerate(packed_order(table))}
        for field in fields:
            words = lists[field.words]
            if field.kind == "constant":
                column, word = None, words.index(field.source)
            elif "." in field.source:
                column, word = field.source, 0
            else:
                column, word = None, enumeration("DERIVED").get(field.source, 0)
            core.replication.add_field(
                table,
                field.name,
                field.kind,
                column,
                words.number,
                word,
                bits[field.name],
                field.on_request,
            )
