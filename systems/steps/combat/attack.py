"""The step of one who has a target, and may attack it."""

from pydantic import Field

from ....config.schema.values import Gait, Metres, Seconds
from ....config.schema.weapons import Weapon
from ....native import Wake, enumeration
from ...core import HIT_REACTION, Is
from ...npc import Npc
from ...planner import Done, Outcome, Push, Step, StepTuning, Wait, step
from .abilities import break_off, channel, use_ability
from .tactics import Tactic, behaviour_of, choose_tactic

CHASE = Wake.IN_REACH | Wake.NO_LINE | Wake.TRAIL_ENDS | Wake.STUCK | Wake.TACTICS
DEAD_END = Wake.STUCK | Wake.TRAIL_ENDS
CHASING = Wait(CHASE)
STRIKING = Wait(CHASE & ~Wake.IN_REACH | Wake.STRIKE)
# One with tactics to think about does so four times a second.
WATCHING = Wait(CHASE | Wake.HURT, 0.25)
STYLES = {"melee": "hold", "shoot": "hold", "charge": "charge", "close": "close", "beam": "close"}
TURN = enumeration("ROLE")["turn"]
# Seconds for which a telegraph is good.
TELEGRAPH_HOLDS = 1.5


class Tuning(StepTuning):
    gait: Gait = Field("run", description="At which it closes.")
    blocked_pause: Seconds = Field(1.0, description="Before it tries again to get to the target.")
    back_away_every: Seconds = Field(4.0, description="A shooter backs away at most this often.")
    keep_away: Metres = Field(
        12.0, description="How far off one stays who retreats for want of a weapon."
    )
    stalks: bool = Field(
        False, description="Whether it runs `beast_circle_target` between two attacks."
    )


@step("attack", needs=Is.HAS_TARGET, forbids=Is.TARGET_LOST | Is.WAITING | HIT_REACTION)
class Attack(Step[Tuning]):
    """Closes with the target and strikes or shoots, as its combat profile has it.

    As a child, `cornered` in its state has it fight whatever it would rather do.
    """

    def start(self, npc: Npc) -> Outcome:
        game = npc.game
        if (
            game.weapon_table.plain[npc.archetype.index]
            == game.tables.weapon[npc.slot]
            == game.tables.in_hand[npc.slot]
            or npc.archetype.spec.player
        ):
            npc.engage(self.tuning.gait)
            return self._chase(npc)
        npc.state["tactic"] = None
        return self._think(npc)

    def _chase(self, npc: Npc) -> Wait:
        """Most have nothing to decide from one blow to the next."""
        decides = self.tuning.stalks or npc.archetype.spec.combat.tires_after
        return CHASING if decides else STRIKING

    def _think(self, npc: Npc) -> Outcome:
        state, tables = npc.state, npc.game.tables
        if npc.game.tick < tables.steady_until[npc.slot] and state["tactic"]:
            return WATCHING
        tactic = choose_tactic(npc, "cornered" in state or npc.is_waiting_on("cornered"))
        if break_off(npc) or channel(npc, tactic == "beam") or use_ability(npc):
            state["tactic"] = None
            npc.stand()
            return WATCHING
        if tactic == "alarm":
            target = tables.target[npc.slot]
            if npc._systems.alarms.nearest_console(npc) and npc.run_for_alarm(
                target, npc.target_at
            ):
                return Done("will raise the alarm")
            tactic = choose_tactic(npc, True)
        if tactic == "retreat" and npc.distance_to(npc.target_at) < self.tuning.keep_away * 0.75:
            return Push("retreat_to_distance", {"distance": self.tuning.keep_away, "runs": True})
        return self._change_hands(npc, tactic) or self._take_up(npc, tactic)

    def _change_hands(self, npc: Npc, tactic: Tactic) -> Push | None:
        weapon, tables = npc.weapon, npc.game.tables
        if weapon is None or tactic not in ("melee", "shoot", "charge"):
            return None
        sidearm = tactic == "melee" and weapon.kind == "ranged"
        holds_it = tables.in_hand[npc.slot] == tables.weapon[npc.slot]
        if sidearm == holds_it or (not sidearm and weapon.draw and not tables.drawn[npc.slot]):
            return Push("combat_weapon_change", {"sidearm": sidearm})
        return None

    def _take_up(self, npc: Npc, tactic: Tactic) -> Outcome:
        if tactic != npc.state["tactic"]:
            npc.state["tactic"] = tactic
            npc.look_ahead()
            if tactic in STYLES:
                npc.engage(self.tuning.gait, STYLES[tactic])
            else:
                npc.stand()
                if tactic == "none":
                    npc.face(npc.heading)
        return WATCHING

    def resume(self, npc: Npc, woke: int) -> Outcome:
        if woke & (Wake.IN_REACH | Wake.STRIKE) and not woke & Wake.TACTICS:
            return self._attack(npc)
        if woke & Wake.NO_LINE or (woke & DEAD_END and self._can_only_shoot(npc)):
            return Push("go_to_preferred_attack_position")
        if woke & Wake.TRAIL_ENDS and not npc.sees_target:
            npc.lose_target()
            return Done("the trail has ended")
        if woke & Wake.STUCK:
            if npc.sees_target and not npc.type.player and not npc.can_reach(npc.target_at):
                return Push("taunt_opponent_non_attackable")
            npc.state["blocked"] = True
            return Wait(CHASE | Wake.TARGET, self.tuning.blocked_pause)
        if npc.state.pop("stalks", False):
            return Push("beast_circle_target")
        return (
            self.start(npc)
            if npc.state.pop("blocked", False) or "tactic" not in npc.state
            else self._think(npc)
        )

    def _attack(self, npc: Npc) -> Outcome:
        state, spec, game = npc.state, npc.archetype.spec, npc.game
        weapon = npc.in_hand
        if weapon.kind == "ranged":
            if weapon.least_range and self._should_back_away(npc, weapon):
                return Push("retreat_to_distance")
        elif (
            game.tables.role[npc.slot] == TURN
            and spec.melee.telegraph
            and npc.now > state.pop("telegraphed", -1)
        ):
            state["telegraphed"] = npc.now + spec.melee.telegraph + TELEGRAPH_HOLDS
            return Push("attack_preview")
        behaviour = behaviour_of(npc) if "tactic" in state else None
        if strike(npc, behaviour) and self.tuning.stalks:
            state["stalks"] = True
            return Wait(0, weapon.interval)
        return self._chase(npc) if behaviour is None else WATCHING

    def child_ended(self, npc: Npc, done: Done) -> Outcome:
        if done.succeeded:
            return self.start(npc)
        # With nowhere better to be, it fights from where it is, or waits for the line to clear.
        if "tactic" in npc.state:
            npc.set_timer("cornered", self.tuning.back_away_every)
        npc.engage(self.tuning.gait)
        npc.state["blocked"] = True
        return Wait(Wake.IN_REACH, self.tuning.blocked_pause)

    def _can_only_shoot(self, npc: Npc) -> bool:
        """Whether it has walked as near as it can to one whom it might hit from farther off."""
        return npc.in_hand.kind == "ranged" and not npc.can_reach(npc.target_at)

    def _should_back_away(self, npc: Npc, weapon: Weapon) -> bool:
        """Only now and then, so that one who is chased still fights."""
        state, now = npc.state, npc.now
        if (
            now < state.get("stays_until", 0)
            or npc.distance_to(npc.target_at) >= weapon.least_range
        ):
            return False
        state["stays_until"] = now + self.tuning.back_away_every
        # Any farther off, it would lose sight of one in a hiding place.
        return state.get("tactic") != "charge" and not npc.target_is_hiding


def strike(npc: Npc, behaviour: str | None) -> bool:
    """Begins an attack in the fire mode, and at the pace, that a behaviour calls for."""
    if not npc.strike(behaviour == "heavy_advance"):
        return False
    combat = npc.archetype.spec.combat
    if combat.tires_after:
        _tire(npc)
    if behaviour == "slow_fire" and npc.in_hand.kind == "ranged":
        game = npc.game
        game.tables.ready_at[npc.slot] = game.tick + game.ticks(combat.slow_fire_interval)
    return True


def _tire(npc: Npc) -> None:
    npc.inventory.attacks += 1
    if npc.inventory.attacks >= npc.type.combat.tires_after:
        npc.inventory.attacks = 0
        npc._systems.inventories.add_buff(npc, "fatigue")


@step("attack_preview", needs=Is.HAS_TARGET, forbids=Is.WAITING | HIT_REACTION)
class AttackPreview(Step[StepTuning]):
    """Telegraphs a blow, so that it can be countered."""

    def start(self, npc: Npc) -> Outcome:
        game, seconds = npc.game, npc.type.melee.telegraph
        # Until a little after, so that the window does not shut before the blow itself begins.
        game.tables.telegraph_until[npc.slot] = game.tick + game.ticks(seconds) + 2
        # From where it is, so that it can lunge; but it keeps up with one who is on the move.
        target = npc.target
        if target and (game.tables.travelling[target.slot] or game.tables.placed[target.slot]):
            npc.engage("run", "close")
        else:
            npc.stand()
        return npc.act("telegraph", seconds, hold=False)
