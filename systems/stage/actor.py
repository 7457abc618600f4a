"""An actor as Python holds it: its handle, its type, and its entity's components."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import esper

from ...components import Alertness, Band, Frame, Job, Kit, Planner, ServiceSet, TargetTracker
from ...config.characters import CharacterType
from ...config.duties import Duties
from ...config.weapons import Weapon
from ...native import SLOT_BITS, SLOT_MASK, Point
from .conditions import Is
from .events import event

if TYPE_CHECKING:
    from .stage import Stage

Components = tuple[Planner, TargetTracker, Alertness, ServiceSet, Band, Job]
Ending = Literal["arrived", "replaced", "no_way", "died", "removed"]

ARRIVED = event("arrived", "A `move` has reached its goal, or as near as it can be had.")
STUCK = event(
    "stuck",
    "A `move` has failed.",
    reason="`no_way` if there is none or it stays blocked; `died`; or `removed`.",
)
MOVE_REPLACED = event("move_replaced", "A `move` has been ended by a later order.")


@dataclass(slots=True, frozen=True)
class Breed:
    """A character type in one world."""

    name: str
    index: int
    spec: CharacterType
    tree: str
    link_rules: int


class Actor:
    """Holds its job, and saves looking the other components up at every wake."""

    __slots__ = (
        "alertness",
        "band",
        "breed",
        "entity",
        "frame",
        "handle",
        "job",
        "own_kit",
        "planner",
        "services",
        "slot",
        "stage",
        "tracker",
    )
    # That of the step being called.
    frame: Frame

    def __init__(self, stage: "Stage", handle: int, breed: Breed, components: Components) -> None:
        self.stage = stage
        self.handle = handle
        self.slot = handle & SLOT_MASK
        self.breed = breed
        self.own_kit: Kit | None = None
        self.planner, self.tracker, self.alertness, self.services, self.band, self.job = components
        # Nothing looks jobs up by type, and a sixth entry would add 200 bytes to every entity.
        self.entity = esper.create_entity(*components[:-1])

    @property
    def id(self) -> int:
        """As in events and frames. No other actor ever has it."""
        return self.handle >> SLOT_BITS

    @property
    def name(self) -> str | None:
        """None if it has none."""
        stage = self.stage
        return (stage.by_name and stage.tables.text("labels.name", self.slot)) or None

    @property
    def type(self) -> CharacterType:
        return self.breed.spec

    @property
    def origin(self) -> Duties | None:
        """The entry of the scenario that it came from."""
        index = self.job.origin
        return None if index is None else self.stage.origins[index]

    @property
    def kit(self) -> Kit:
        """Adds one if it has none, so whatever must change nothing reads `own_kit`."""
        if self.own_kit is None:
            self.own_kit = Kit()
            esper.add_component(self.entity, self.own_kit)
        return self.own_kit

    @property
    def partner(self) -> "Actor | None":
        """Whom it rides, carries, or is ridden or carried by."""
        return self.stage.holder_of(self.stage.tables.partner[self.slot])

    @property
    def on_screen(self) -> bool:
        return self.stage.core.population.on_screen(*self.position, self.breed.spec.body.radius)

    def has_trait(self, name: str) -> bool:
        """Whether it has that one of the scenario's `traits`."""
        return self.own_kit is not None and name in self.own_kit.traits

    def is_waiting_on(self, timer: str) -> bool:
        return self.own_kit is not None and self.stage.tick < self.own_kit.timers.get(timer, 0)

    def set_timer(self, timer: str, seconds: float) -> None:
        self.kit.timers[timer] = self.stage.tick + self.stage.ticks(seconds)

    @property
    def combatant(self) -> bool:
        own = self.own_kit.combatant if self.own_kit else None
        return self.breed.spec.combatant if own is None else own

    @property
    def weapon(self) -> Weapon | None:
        """The one that it carries beside its sidearm."""
        return self.stage.armoury.weapons[self.stage.tables.weapon[self.slot]]

    @property
    def in_hand(self) -> Weapon:
        return (
            self.stage.armoury.weapons[self.stage.tables.in_hand[self.slot]]
            or self.breed.spec.sidearm
        )

    @property
    def loaded(self) -> bool:
        """Whether it has a weapon beside its sidearm that it can use."""
        weapon, tables = self.weapon, self.stage.tables
        return weapon is not None and bool(
            not weapon.clip or tables.rounds[self.slot] or tables.clips[self.slot]
        )

    @property
    def side(self) -> str:
        """The name of its side."""
        return self.stage.words["side"].words[self.stage.tables.side[self.slot]]

    @property
    def alive(self) -> bool:
        """False for a corpse."""
        return bool(self.stage.tables.alive[self.slot])

    @property
    def health(self) -> float:
        """What it has left, in the units of its type's `health`."""
        return self.stage.tables.health[self.slot]

    @property
    def position(self) -> Point:
        """As (x, y), in metres."""
        tables = self.stage.tables
        return tables.x[self.slot], tables.y[self.slot]

    def leave_group(self) -> None:
        """Where it stands becomes its post, and it has its own weapon back."""
        stage, own = self.stage, self.breed.spec.weapon
        if not stage.core.groups.remove_member(self.handle):
            return
        self.job.post, self.job.spot = self.position, None
        if own and own.in_ranks and self.weapon:
            armoury = stage.armoury
            stage.core.combat.give_weapon(
                self.handle, armoury.index(own), armoury.skill(self.breed, own)
            )

    def end_errand(self, how: Ending) -> None:
        """Ends its `move` or its `steer`. A `move` always ends in one event."""
        self.job.errand = None
        moving = self.has(Is.HAS_ERRAND)
        self.set_condition(Is.HAS_ERRAND | Is.STEERED, False)
        if moving and how in (ARRIVED, "replaced"):
            self.emit(ARRIVED if how == ARRIVED else MOVE_REPLACED)
        elif moving:
            self.emit(STUCK, reason=how)

    def has(self, condition: int) -> bool:
        """Whether any of these `Is` bits is set."""
        return bool(self.stage.tables.conditions[self.slot] & condition)

    def set_condition(self, condition: int, on: bool) -> None:
        conditions = self.stage.tables.conditions
        bits = conditions[self.slot]
        conditions[self.slot] = bits | condition if on else bits & ~condition

    def signal(self, wake: int) -> None:
        self.stage.tables.pending[self.slot] |= wake

    def emit(self, kind: str, /, **fields: object) -> None:
        """Raises a declared event about this actor."""
        stage, slot = self.stage, self.slot
        at = stage.tables.x[slot], stage.tables.y[slot]
        stage.events.emit(kind, at, fields, self.handle >> SLOT_BITS)
