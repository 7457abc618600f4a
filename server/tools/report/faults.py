"""The faults that a report looks for, and the record of one occurrence."""

from dataclasses import dataclass
from typing import NamedTuple


class Fault(NamedTuple):
    summary: str
    # The episodes for each NPC-minute that the shipped scenarios are held to, if any.
    limit: float | None = None


FAULTS = {
    "heading_jitter": Fault("The body turns left and right by 10 degrees, 4 times in 1.5 s.", 0.3),
    "oscillation": Fault("The NPC goes back and forth by 8 cm or more, 4 times in 2 s.", 0.1),
    "reversal": Fault("From one tick to the next, the NPC goes back at 1 m/s or more.", 0.3),
    "speed_jump": Fault("The velocity changes by more than 3 m/s in one tick.", 1.0),
    "overlap": Fault("Two bodies are within 70% of their summed radii for over 0.5 s.", 0.05),
    "step_flip": Fault(
        "The NPC changes step 4 times in 2 s, and is back at one that it left.", 0.2
    ),
    "vibration": Fault("The NPC's motion reverses in 6 ticks out of 15."),
    "stall": Fault("The NPC plays `move` for 3 s, and stays within 0.3 m."),
    "action_flicker": Fault("The action changes between `idle` and `move` 6 times in 1 s."),
    "target_flip": Fault("The NPC changes target 3 times in 3 s, and is back at one that it left."),
}


@dataclass
class Episode:
    """One NPC's run of ticks with one fault. A pause of over a second ends it."""

    actor: int
    name: str | None
    type: str
    step: str | None
    action: str
    at: list[float]
    tick: int
    last_tick: int
