"""The part of an Npc that reads its combat profile, and makes the rarer moves of a fight."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from ...components.positions import Position
from ...config.schema.combat import CASES, OVERRIDDEN_RANGES
from ...native import Point, enumeration, xyz
from ..core import Actor, Is
from .arguments import as_finite, as_point, as_spot, as_ticks, handle_of
from .part import Part

if TYPE_CHECKING:
    from ..npc import Npc

Tactic = Literal["none", "stare", "melee", "shoot", "charge", "close", "retreat", "alarm", "beam"]
# By the behaviour in a combat profile.
TACTICS: dict[str, Tactic] = {
    "none": "none",
    "stare": "stare",
    "hold_and_fire": "shoot",
    "slow_fire": "shoot",
    "firing_charge": "charge",
    "heavy_advance": "charge",
    "melee": "melee",
    "regenerating_melee": "melee",
    "phantom_melee": "melee",
    "shielded_melee": "melee",
    "phantom_volley": "close",
    "phantom_advance": "close",
    "run_for_alarm": "alarm",
    "channel_beam": "beam",
}
HIT_REACTIONS = list(enumeration("HIT_REACTION"))
HIGH_GUARD = enumeration("STANCE")["high"]
# Seconds after a punch for which `if_punched` applies.
JUST_PUNCHED = 3.0


class Combat(Part):
    """`npc.combat`: the NPC's combat profile as it applies now, and the details of a fight."""

    __slots__ = ()

    @property
    def range_case(self) -> str:
        """How far away the target is: `short`, `medium`, `long`, `medium_retreat` or
        `long_retreat`."""
        return CASES[self._npc.game.tables.range[self._npc.slot]]

    @property
    def behaviour(self) -> str:
        """What the type's combat profile gives for the present range, such as `hold_and_fire`."""
        npc = self._npc
        return npc.archetype.spec.combat.behaviours[npc.game.tables.range[npc.slot]]

    @property
    def tactic(self) -> Tactic:
        """The kind of the present behaviour: `none`, `stare`, `melee`, `shoot`, `charge`, `close`,
        `alarm` or `beam`. Under fire, `none` and `stare` become `shoot`."""
        npc = self._npc
        tactic = TACTICS[npc.archetype.spec.combat.behaviours[npc.game.tables.range[npc.slot]]]
        return "shoot" if tactic in ("none", "stare") and self.is_under_fire else tactic

    @property
    def prefers_melee(self) -> bool:
        """Whether the profile's `melee_override` applies now, or the timer `melee` is running."""
        npc = self._npc
        if npc.timer_running("melee"):
            return True
        override, game = npc.archetype.spec.combat.melee_override, npc.game
        if override != "if_punched":
            return CASES[game.tables.range[npc.slot]] in OVERRIDDEN_RANGES.get(override, ())
        punched_at = game.tables.punched_at[npc.slot]
        return punched_at > 0 and game.tick - punched_at <= game.ticks(JUST_PUNCHED)

    @property
    def swap_costs_turn(self) -> bool:
        """Whether the NPC would lose its turn by swapping between a ranged and a melee weapon."""
        return self._npc.game.core.combat.swap_costs_turn(self._npc.handle)

    @property
    def hit_reaction(self) -> str:
        """What has control of the body: `none`, `recoil`, `stunned`, `down`, `rising`, `thrown`,
        `throwing` or `executed`."""
        return HIT_REACTIONS[self._npc.game.tables.hit_reaction[self._npc.slot]]

    @property
    def hurt_at(self) -> float:
        """When the NPC was last hurt, in seconds on the clock of `now`; 0 if it never was."""
        game = self._npc.game
        return game.tables.hurt_at[self._npc.slot] / game.rate

    def hurt_by_target(self, seconds: float) -> bool:
        """Whether the last hit on the NPC came from its target, and within so many seconds."""
        npc = self._npc
        game, tables, slot = npc.game, npc.game.tables, npc.slot
        lately = game.tick - tables.hurt_at[slot] <= as_ticks(game, seconds)
        return lately and npc.has(Is.HAS_TARGET) and tables.hurt_by[slot] == tables.target[slot]

    @property
    def ready_in(self) -> float:
        """Seconds until the NPC can attack again; 0 if it can now."""
        game = self._npc.game
        return max(game.tables.ready_at[self._npc.slot] - game.tick, 0) / game.rate

    def attack_position(self, distance: float) -> Point | None:
        """A point that the NPC can reach, about `distance` metres from its target and with a clear
        line to it. None if there is none."""
        place = self._npc.positions.find("attack_position", distance=distance)
        return place.at if place else None

    def take_cover(self, place: Position, flanking: bool = False) -> None:
        """Runs to a position query's answer, and ducks and rises there to fight the target. It
        wakes the step as `engage` does, with `Wake.DISPLACED` if the cover no longer serves, and
        with `Wake.NO_LINE` if it has no shot. With `flanking`, allies give covering fire."""
        npc = self._npc
        if not isinstance(place, Position):
            raise TypeError(f"place should be the answer to a position query, not {place!r}")
        at, fire_from = as_spot(npc, place.at), as_point(place.fire_from)
        npc.game.core.positions.take_cover(npc.handle, *xyz(at), *fire_from, flanking)

    def leave_cover(self, seconds: float) -> None:
        """Ends the condition `has_cover`. The NPC looks for no cover for so many seconds."""
        npc = self._npc
        npc.game.core.positions.leave_cover(npc.handle, as_ticks(npc.game, seconds))

    def fire_team(self, radius: float) -> tuple[int, int, float]:
        """Counts the allies that shoot at the NPC's target from within `radius` metres of it. Gives
        how many hold, how many are going round, and the degrees that they and the NPC span."""
        npc = self._npc
        return npc.game.core.positions.fire_team(npc.handle, as_finite(radius, "radius"))

    @property
    def is_under_fire(self) -> bool:
        """Whether an enemy's shot has hit the NPC or passed close, within `cover.under_fire`."""
        game = self._npc.game
        return game.tick < game.tables.under_fire_until[self._npc.slot]

    @property
    def shot_from(self) -> Point:
        """Where the NPC believes that the last such shot came from. It means nothing if there was
        none."""
        game = self._npc.game
        xs, ys = game.tables.vectors("under_fire.from")
        return game.places.from_row(xs, ys, game.tables.floats("under_fire.from_z"), self._npc.slot)

    def unpin(self, seconds: float) -> None:
        """Ends the condition `pinned`. For so many seconds the NPC is not pinned again, and goes
        for its shooter even outside its pursuit area."""
        npc = self._npc
        npc.game.core.combat.unpin(npc.handle, as_ticks(npc.game, seconds))

    def sees_target_from(self, point: Sequence[float]) -> bool:
        """Whether walls and heights would let the NPC see its target from the point."""
        npc = self._npc
        return npc.game.core.combat.sees_target_from(npc.handle, *xyz(as_spot(npc, point)))

    def shoot_at(self, mark: "Npc | Sequence[float]") -> bool:
        """Begins a shot at an actor or at a point. False if the NPC cannot shoot now."""
        npc, shoot = self._npc, self._npc.game.core.combat.shoot
        if isinstance(mark, Actor):
            return shoot(npc.handle, handle_of(npc.game, mark), 0, 0, 0, 0)
        return shoot(npc.handle, 0, *xyz(as_spot(npc, mark)), 0)

    def telegraph(self, seconds: float) -> None:
        """Lets a player counter the NPC for so many seconds, and until its blow then begins."""
        game = self._npc.game
        # Two ticks more, so that the window does not shut before the blow begins.
        game.tables.telegraph_until[self._npc.slot] = game.tick + as_ticks(game, seconds) + 2

    def guard(self, seconds: float) -> None:
        """Holds a high guard for so many seconds."""
        game = self._npc.game
        # One tick more, so that a step can renew it with no gap.
        game.core.combat.guard(self._npc.handle, HIGH_GUARD, as_ticks(game, seconds) + 1)

    @property
    def guarded_ally(self) -> "Npc | None":
        """The ally that the NPC was last asked to guard; None if there is none."""
        return self._npc._by_handle(self._npc.tracker.guarded_ally)

    def ask_to_guard(self, ally: "Npc") -> None:
        """Asks an ally to stand over this NPC, by giving the ally the condition `guarding`."""
        handle_of(self._npc.game, ally)
        ally.tracker.guarded_ally = self._npc.handle
        ally.set_condition(Is.GUARDING, True)

    @property
    def killed_enemy(self) -> "Npc | None":
        """The enemy that the NPC has killed and may taunt; None if there is none."""
        return self._npc._by_handle(self._npc.tracker.taunted_body)

    @property
    def is_drawn(self) -> bool:
        """Whether the NPC has drawn its weapon. Only a weapon with a `draw` time needs that."""
        return bool(self._npc.game.tables.drawn[self._npc.slot])

    def draw(self) -> None:
        """Takes the NPC's weapon in hand at once, and counts it as drawn."""
        self._npc.wield(sidearm=False)
        self._npc.game.tables.drawn[self._npc.slot] = True

    @property
    def wanted_weapon_at(self) -> Point | None:
        """Where the weapon lies that the NPC's `look_for_weapons` service has picked; None if
        there is none."""
        game = self._npc.game
        row = game.core.combat.drop_row(self._npc.tracker.wanted_drop)
        tables = game.tables
        return (
            None
            if row < 0
            else game.places.from_row(tables.drop_x, tables.drop_y, tables.drop_z, row)
        )

    def pick_up_wanted_weapon(self) -> bool:
        """Takes the weapon at `wanted_weapon_at`, however far away it is. False if it has gone."""
        npc = self._npc
        row = npc.game.core.combat.drop_row(npc.tracker.wanted_drop)
        if row < 0 or not npc.alive:
            return False
        npc._systems.inventories.pick_up(npc, row)
        return True
