"""The queries about what NPCs have sensed."""

from itertools import takewhile
from typing import Any

from pydantic import Field

from ...config.schema.values import ActorRef, Box, Seconds
from ...native import SLOT_BITS, as_list, enumeration
from ..core import Game, LongQuery, Query, query
from ..core.pieces import packed_items
from ..core.queries import SMALL_A_PIECE, in_box, rounded, rounded_tuples
from .senses import knows

MAX_TRACES = 2000


@query("knows")
class KnowsQuery(Query):
    """What one actor knows of another: `awareness`, `visible`, `at`, `age` in seconds, `sense`,
    `relation`, `detection`, and whether it has been `startled` by it or has `given_up` on it. The
    answer is nil if it knows nothing."""

    actor: ActorRef = Field(description="The actor whose knowledge is asked for.")
    target: ActorRef = Field(description="The actor that it may know of.")

    def apply(self, game: Game) -> Any:
        return knows(game.actors.find(self.actor), game.actors.find(self.target, "target"))


@query("traces")
class TracesQuery(LongQuery):
    """What a debug view draws: the latest `sounds`, each with `at`, `radius`, `class` and `tick`;
    the scent marks of `trails`, each as x, y, a freshness up to 1, and z on a level with floors;
    and the `disturbances` that NPCs are investigating. Sounds are not kept in a snapshot."""

    area: Box | None = Field(
        None,
        description="The box to look in, as x0, y0, x1, y1 in metres. By default, the whole map.",
    )
    seconds: Seconds = Field(1.0, description="The age of the oldest sounds to list, in seconds.")

    def outline(self, game: Game) -> Any:
        perception = game.core.perception
        classes = list(enumeration("SOUND"))
        since = game.tick - game.ticks(self.seconds)
        sounds = [
            {
                "at": as_list((x, y, z) if game.has_floors else (x, y), 3),
                "radius": round(radius, 3),
                "class": classes[int(kind)],
                "tick": int(tick),
            }
            for x, y, z, radius, kind, tick in takewhile(
                lambda sound: sound.tick > since, perception.recent_sounds()
            )
            if in_box(self.area, x, y)
        ]
        disturbances = [
            (npc.handle, disturbance.cause, disturbance.at)
            for npc in game.actors.by_slot
            if npc
            and (disturbance := npc.alertness.disturbance)
            and in_box(self.area, *disturbance.at)
        ]
        marks = perception.scents(self.area, MAX_TRACES)
        if not game.has_floors:
            del marks[3::4]
        return {
            "sounds": sounds,
            "trails": rounded_tuples(marks, 3 + game.has_floors, 2),
            "disturbances": packed_items(
                disturbances[:MAX_TRACES],
                lambda row: {
                    "actor": row[0] >> SLOT_BITS,
                    "cause": row[1],
                    "at": rounded([row[2]])[0],
                },
                SMALL_A_PIECE,
            ),
        }
