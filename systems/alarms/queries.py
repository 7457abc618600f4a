"""The query about alarms, and all else that a stealth game shows."""

from typing import Any

from ...config.schema.map import CONSOLE_TAGS
from ...native import as_list
from ..core import Game, Query, query
from ..targeting import Lures
from .alarms import Alarms


@query("security")
class SecurityQuery(Query):
    """What a stealth game shows: the `weather`, each area's level under `alarms`, each console's
    state under `consoles`, the `lures` and bait on the ground, the scenario's `weathers`, `levels`
    and `combat`, the `sides` as they stand now, and the shapes of the `weapons`."""

    def apply(self, game: Game, alarms: Alarms, lures: Lures) -> Any:
        return game.scenario.model_dump(mode="json", include={"weathers", "levels", "combat"}) | {
            "sides": game.sides.described(),
            "weather": game.environment.weather,
            "weapons": {
                weapon.name: weapon.model_dump(include={"reach", "arc", "wind_up", "spread"})
                for weapon in reversed(game.weapon_table.weapons)
                if weapon
            },
            "alarms": {name: alarms.level(game.places.areas[name]) for name in alarms.specs},
            "consoles": {
                node.name: node.state
                for tag in CONSOLE_TAGS
                for node in game.places.tagged.get(tag, ())
            },
            "lures": [
                {"id": lure.id, "what": lure.what, "radius": lure.radius, "at": as_list(lure.at)}
                for lure in lures.state.lures
            ],
        }
