"""What frames and welcomes need to know of a world, as plain data that a gateway can be sent."""

from typing import Any, NamedTuple

from ...native import enumeration
from ...native.logged_events import event_shapes
from ...systems.core import EVENTS, Game, players
from ...systems.core.fields import FIELDS, packed_order

# The name of the world that a server is started with.
MAIN_WORLD = "main"
WANTED = enumeration("WANTED")
# The name on the wire of each kind of field that `packed` calls by another name.
PACKED_KINDS = {
    "id": "optional",
    "x": "number",
    "y": "number",
    "name": "text",
    "constant": "word",
    "data": "text",
}


class Catalog(NamedTuple):
    # The keys of a welcome that are the same for every client.
    welcome: dict[str, Any]
    # The names of the fields of each table, actors first; and the actors' that need no asking.
    fields: list[list[str]]
    usual_fields: list[str]
    events: list[str]
    # For players: the fields of each table, the more that they get of their own actor, and a WANTED
    # for each of `events`.
    public_fields: list[list[str]]
    own_fields: list[str]
    player_events: bytes

    @property
    def rate(self) -> int:
        rate: int = self.welcome["rate"]
        return rate


def field_table(game: Game) -> list[dict[str, Any]]:
    """The table of fields that a client needs to decode `packed` frames."""
    return [
        {
            "name": table,
            "fields": [
                {
                    "name": field.name,
                    "kind": "step"
                    if field.name in "xy"
                    else PACKED_KINDS.get(field.kind, field.kind),
                }
                | (
                    {"list": game.words[field.words].number}
                    if field.kind in ("word", "words", "constant")
                    else {}
                )
                # A client that does not know this key still reads the text.
                | ({"json": True} if field.kind == "data" else {})
                for field in packed_order(table)
            ],
        }
        for table in FIELDS
    ]


def catalog_of(game: Game, world_id: str, name: str = MAIN_WORLD) -> Catalog:
    fields = [[field.name for field in table] for table in FIELDS.values()]
    public, own = players.public_events(game), players.OWN_EVENTS.split()
    return Catalog(
        welcome={
            "world": world_id,
            "world_name": name,
            "rate": game.rate,
            "fields": fields[0],
            "packed": field_table(game),
            "shapes": event_shapes(),
        },
        fields=fields,
        usual_fields=[field.name for field in FIELDS["actors"] if not field.on_request],
        events=list(EVENTS),
        public_fields=[sorted(players.public_fields(game, table)) for table in FIELDS],
        own_fields=players.OWN_FIELDS.split(),
        player_events=bytes(
            WANTED["in_view" if kind in public else "own" if kind in own else "none"]
            for kind in EVENTS
        ),
    )
