"""The queries about what NPCs have sensed."""

from itertools import takewhile
from typing import Any

from pydantic import Field

from ...config.schema.values import ActorRef, Box, Seconds
from ...native import SLOT_BITS, enumeration
from ..core import Game, LongQuery, Query, query
from ..core.pieces import listed
from ..core.queries import SMALL_A_PIECE, in_box, rounded, rounded_tuples
from .senses import knows

MOST_MARKS = 2000


@query("knows")
class KnowsQuery(Query):
    """What one actor knows of another: `awareness`, `visible`, `at`, `age` in seconds, `sense`,
    `relation`, `detection`, and whether it has been `startled` by it or has `given_up` on it; nil
    if nothing."""

    actor: ActorRef = Field(description="Who knows.")
    target: ActorRef = Field(description="Of whom.")

    def apply(self, game: Game) -> Any:
        return knows(game.actors.find(self.actor), game.actors.find(self.target, "target"))


@query("traces")
class TracesQuery(LongQuery):
    """For drawing: the latest `sounds`, each with `at`, `radius`, `class` and `tick`; the marks of
    `trails`, each as x, y and a freshness up to 1; and the `disturbances` that NPCs are following
    up. Sounds are not kept in a snapshot."""

    area: Box | None = Field(None, description="As x0, y0, x1, y1; by default, everywhere.")
    seconds: Seconds = Field(1.0, description="How far back the sounds go.")

    def outline(self, game: Game) -> Any:
        perception, classes, since = (
            game.core.perception,
            list(enumeration("SOUND")),
            game.tick - game.ticks(self.seconds),
        )
        sounds = [
            {
                "at": [round(x, 3), round(y, 3)],
                "radius": round(radius, 3),
                "class": classes[int(kind)],
                "tick": int(tick),
            }
            for x, y, radius, kind, tick in takewhile(
                lambda echo: echo[4] > since, perception.recent_sounds()
            )
            if in_box(self.area, x, y)
        ]
        leads = [
            (npc.handle, lead.cause, lead.at)
            for npc in game.actors.by_slot
            if npc and (lead := npc.alertness.disturbance) and in_box(self.area, *lead.at)
        ]
        return {
            "sounds": sounds,
            "trails": rounded_tuples(perception.scents(self.area, MOST_MARKS), 3, 2),
            "disturbances": listed(
                leads[:MOST_MARKS],
                lambda lead: {
                    "actor": lead[0] >> SLOT_BITS,
                    "cause": lead[1],
                    "at": rounded([lead[2]])[0],
                },
                SMALL_A_PIECE,
            ),
        }
