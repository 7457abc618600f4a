"""Opening, closing and locking doors."""

from ...native import SLOT_BITS, enumeration
from ..stage import Actor, Stage, event

STATES, SOUNDS = enumeration("DOOR"), enumeration("SOUND")
CREEP = enumeration("GAIT")["creep"]
DOOR = event(
    "door",
    "A door has changed; `actor` is who opened it, or nil.",
    door="Its name.",
    thing="Its id among things.",
    state="`open`, `closed` or `locked`.",
)


def set_door(stage: Stage, door: int, state: str, by: Actor | None = None) -> None:
    tables = stage.tables
    if tables.door_state[door] == STATES[state]:
        return
    fields = {
        "door": tables.text("doors.name", door),
        "thing": tables.door_handle[door] >> SLOT_BITS,
        "state": state,
    }
    stage.events.emit(
        DOOR, (tables.door_x[door], tables.door_y[door]), fields, by.id if by else None
    )
    stage.core.map.set_door(door, STATES[state])
    if by is not None:
        kind = SOUNDS["unimportant" if tables.gait[by.slot] == CREEP else "interesting"]
        at = tables.door_x[door], tables.door_y[door]
        stage.core.perception.sound(kind, *at, by.type.stimuli.door, by.handle, True)
