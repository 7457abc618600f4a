"""Lures and bait that lie on the ground, and who goes to them."""

from typing import Any

from ...components import Disturbance
from ...native import Point, enumeration, separation
from ..stage import Actor, Stage, System, event
from .targeting import Targeting

LURE = event(
    "lure",
    "A lure or bait has been laid, or has gone; `actor` is who reached it, or nil.",
    lure="Its id.",
    what="`lure` or `bait`.",
    at="As [x, y].",
    state="`laid`, `taken` or `expired`.",
)
CALLS_EVERY = 0.5
MOST_LURES = 1000
Lure = dict[str, Any]


class Lures(System):
    """Has each lure call the nearest who is free, and each bait all who want it."""

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage)
        self._every = stage.ticks(CALLS_EVERY)

    def lay(self, what: str, at: Point, radius: float, seconds: float) -> int:
        stage, agenda = self.stage, self.stage.agenda
        agenda.last_lure_id += 1
        until = stage.tick + stage.ticks(seconds)
        lure = {
            "id": agenda.last_lure_id,
            "what": what,
            "at": list(at),
            "radius": radius,
            "until": until,
            "taker": 0,
        }
        agenda.lures.append(lure)
        self._tell(lure, "laid", None)
        self._call(lure)
        return agenda.last_lure_id

    def find(self, number: float) -> Lure | None:
        return next((lure for lure in self.stage.agenda.lures if lure["id"] == number), None)

    def take(self, number: float, by: Actor | None) -> None:
        if lure := self.find(number):
            self.stage.agenda.lures.remove(lure)
            self._tell(lure, "taken" if by else "expired", by)

    def _tell(self, lure: Lure, state: str, by: Actor | None) -> None:
        fields = {"lure": lure["id"], "what": lure["what"], "at": list(lure["at"]), "state": state}
        self.stage.events.emit(LURE, tuple(lure["at"]), fields, by.id if by else None)

    def process(self) -> None:
        stage = self.stage
        if stage.agenda.lures and stage.tick % self._every == 0:
            for lure in list(stage.agenda.lures):
                if stage.tick < lure["until"]:
                    self._call(lure)
                elif not self._is_after(stage.holder_of(lure["taker"]), lure):
                    self.take(lure["id"], None)

    def _is_after(self, npc: Actor | None, lure: Lure) -> bool:
        if npc is None:
            return False
        leads = [npc.alertness.disturbance, (npc.tracker.pending or {}).get(lure["what"])]
        return any(
            lead and lead.cause == lure["what"] and lead.detail == lure["id"] for lead in leads
        )

    def _call(self, lure: Lure) -> None:
        stage, targeting, (x, y) = self.stage, Targeting.current(), lure["at"]
        alone = lure["what"] == "lure"
        if alone and self._is_after(stage.holder_of(lure["taker"]), lure):
            return
        slots = stage.core.senses.earshot(
            x, y, lure["radius"], enumeration("INTERPRETER")[lure["what"]], 0
        )
        for npc in sorted(map(stage.at, slots), key=lambda npc: separation(npc.position, (x, y))):
            lead = Disturbance(lure["what"], (x, y), 0, stage.tick, detail=lure["id"])
            busy = lure["what"] in (npc.tracker.pending or ())
            if busy or not targeting.leads.would_take(npc, lead):
                continue
            if stage.can_reach(npc, (x, y)):
                targeting.offer(npc, lead)
                lure["taker"] = npc.handle
                if alone:
                    return
