"""The step that attacks the NPC's target."""

from dataclasses import dataclass

from pydantic import Field

from garrison.systems.steps import (
    HIT_REACTION,
    Beam,
    Done,
    Gait,
    Is,
    Metres,
    Npc,
    Outcome,
    Push,
    Seconds,
    Step,
    StepTuning,
    Tactic,
    Wait,
    Wake,
    step,
)

CHASE = Wake.IN_REACH | Wake.NO_LINE | Wake.TRAIL_ENDS | Wake.STUCK | Wake.TACTICS
DEAD_END = Wake.STUCK | Wake.TRAIL_ENDS
CHASING = Wait(CHASE)
# For an NPC with nothing to decide between two blows: they are made for it while it sleeps.
STRIKING = Wait(CHASE & ~Wake.IN_REACH | Wake.STRIKE)
# An NPC with tactics reviews them four times a second.
WATCHING = Wait(CHASE | Wake.HURT, 0.25)
# One with no ability is woken by nearly all that could change its tactic.
FIGHTING = Wait(CHASE | Wake.HURT, 1.0)
# The style of `engage` for each tactic that moves the NPC.
STYLES = {"melee": "hold", "shoot": "hold", "charge": "charge", "close": "close", "beam": "close"}
# Seconds after a telegraph within which the blow needs no new one.
TELEGRAPH_LASTS = 1.5
# Seconds after a change of weapon or of place in which the NPC makes no other like it.
SETTLES = 1.5


class Tuning(StepTuning):
    gait: Gait = Field("run", description="The gait at which the NPC closes with its target.")
    blocked_pause: Seconds = Field(
        1.0,
        description="Seconds that a blocked NPC waits before it tries again to reach its target.",
    )
    back_away_every: Seconds = Field(
        4.0, description="The fewest seconds between two times that a shooter backs away."
    )
    keep_away: Metres = Field(
        12.0,
        description="Metres that the NPC keeps from its target when it retreats for lack of a"
        " weapon.",
    )
    stalks: bool = Field(
        False, description="Whether the NPC runs `beast_circle_target` between two attacks."
    )


@dataclass(slots=True)
class State:
    # A parent sets this to make the NPC fight, even if it would rather retreat or raise the alarm.
    cornered: bool = False
    uses_tactics: bool = False
    # The tactic that the NPC's order to move was given for.
    tactic: Tactic | None = None
    keeps_tactic: bool = False
    blocked: bool = False
    will_stalk: bool = False
    telegraphed_until: float = -1.0
    stands_ground_until: float = 0.0
    # The step of its last change of weapon or of place, and until when it makes no such again.
    changed: str | None = None
    is_changing: bool = False
    settles_until: float = 0.0
    beam: Beam | None = None


@step("attack", needs=Is.HAS_TARGET, forbids=Is.TARGET_LOST | Is.WAITING | HIT_REACTION)
class Attack(Step[Tuning, State]):
    """Closes with the target, and strikes or shoots as the type's combat profile says. A parent
    may give `cornered`, which makes the NPC fight even if it would rather retreat."""

    obeys_attack_orders = True

    def start(self, npc: Npc[State]) -> Outcome:
        if not npc.has_tactics:
            weapon = (kind := npc.type).weapon
            if weapon and weapon.least_range and self._should_back_away(npc, weapon.least_range):
                return Push("retreat_to_distance")
            npc.engage(self.tuning.gait)
            return CHASING if self.tuning.stalks or kind.combat.tires_after else STRIKING
        npc.state.uses_tactics, npc.state.tactic = True, None
        return self._think(npc)

    def _think(self, npc: Npc[State]) -> Outcome:
        state = npc.state
        if state.tactic and npc.is_steady:
            return WATCHING
        tactic = choose_tactic(npc, must_fight=state.cornered or npc.timer_running("cornered"))
        if self._use_ability(npc, tactic):
            state.tactic = None
            npc.stand()
            return WATCHING
        if tactic == "alarm":
            if npc.alarm.nearest_console() and npc.alarm.run_for(npc.target, npc.target_at):
                return Done("will raise the alarm")
            tactic = choose_tactic(npc, must_fight=True)
        if tactic == "retreat" and npc.distance_to(npc.target_at) < self.tuning.keep_away * 0.75:
            return Push("retreat_to_distance", {"distance": self.tuning.keep_away, "runs": True})
        tactic = _keep_turn(npc, tactic)
        if change := self._change_weapon(npc, tactic):
            return self._change(npc, change) or WATCHING
        if tactic != state.tactic:
            state.tactic = tactic
            state.keeps_tactic = tactic in STYLES and not _has_tricks(npc)
            self._move_for(npc, tactic)
        return FIGHTING if state.keeps_tactic else WATCHING

    def _change(self, npc: Npc[State], change: Push) -> Push | None:
        """None if the NPC has only just made the same kind of change, and would seem to dither."""
        state = npc.state
        if change.step == state.changed and npc.now < state.settles_until:
            return None
        state.changed, state.is_changing = change.step, True
        return change

    def _use_ability(self, npc: Npc[State], tactic: Tactic) -> bool:
        state, abilities = npc.state, npc.abilities
        if abilities.escape(state.beam):
            return True
        state.beam = abilities.channel(state.beam, wanted=tactic == "beam")
        return state.beam is not None or abilities.use()

    def _change_weapon(self, npc: Npc[State], tactic: Tactic) -> Push | None:
        weapon = npc.weapon
        if weapon is None or tactic not in ("melee", "shoot", "charge"):
            return None
        sidearm = tactic == "melee" and weapon.kind == "ranged"
        if sidearm == npc.holds_weapon or (not sidearm and weapon.draw and not npc.combat.is_drawn):
            return Push("combat_weapon_change", {"sidearm": sidearm})
        return None

    def _move_for(self, npc: Npc[State], tactic: Tactic) -> None:
        npc.look_ahead()
        if tactic in STYLES:
            npc.engage(self.tuning.gait, STYLES[tactic])
            return
        npc.stand()
        if tactic == "none":
            npc.face(npc.heading)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        if woke & (Wake.IN_REACH | Wake.STRIKE) and not woke & Wake.TACTICS:
            return self._attack(npc)
        if woke & Wake.NO_LINE or (woke & DEAD_END and self._can_only_shoot(npc)):
            change = self._change(npc, Push("go_to_preferred_attack_position"))
            npc.state.blocked = change is None
            return change or Wait(Wake.IN_REACH | Wake.TARGET, npc.state.settles_until - npc.now)
        if woke & Wake.TRAIL_ENDS and not npc.sees_target:
            npc.lose_target()
            return Done("the trail has ended")
        state = npc.state
        if woke & Wake.STUCK:
            if npc.sees_target and not npc.type.player and not npc.can_reach(npc.target_at):
                return Push("taunt_opponent_non_attackable")
            state.blocked = True
            return Wait(CHASE | Wake.TARGET, self.tuning.blocked_pause)
        if state.will_stalk:
            state.will_stalk = False
            return Push("beast_circle_target")
        if state.blocked or not state.uses_tactics:
            state.blocked = False
            return self.start(npc)
        return self._think(npc)

    def _attack(self, npc: Npc[State]) -> Outcome:
        state, weapon = npc.state, npc.in_hand
        if weapon.kind == "ranged":
            if weapon.least_range and self._should_back_away(npc, weapon.least_range):
                return Push("retreat_to_distance")
        elif (telegraph := npc.type.melee.telegraph) and npc.has_turn:
            now = npc.now
            if now > state.telegraphed_until:
                state.telegraphed_until = now + telegraph + TELEGRAPH_LASTS
                return Push("attack_preview")
            state.telegraphed_until = -1.0  # each telegraph is good for one blow
        struck = npc.attack(npc.combat.behaviour if state.uses_tactics else None)
        if struck and self.tuning.stalks:
            state.will_stalk = True
            return Wait(0, weapon.interval)
        if state.uses_tactics:
            # Blows may follow each other so fast that a longer wait would never end.
            shoots = weapon.kind == "ranged" and state.tactic and state.keeps_tactic
            return FIGHTING if shoots else WATCHING
        return CHASING if self.tuning.stalks or npc.type.combat.tires_after else STRIKING

    def child_ended(self, npc: Npc[State], done: Done) -> Outcome:
        if npc.state.is_changing:
            npc.state.is_changing, npc.state.settles_until = False, npc.now + SETTLES
        if done.succeeded:
            return self.start(npc)
        # There is no better place, so the NPC fights from here, or waits for the line to clear.
        if npc.state.uses_tactics:
            npc.start_timer("cornered", self.tuning.back_away_every)
        npc.engage(self.tuning.gait)
        npc.state.blocked = True
        return Wait(Wake.IN_REACH, self.tuning.blocked_pause)

    def _can_only_shoot(self, npc: Npc[State]) -> bool:
        """Whether the NPC cannot walk to its target, but might hit it from somewhere else."""
        return npc.in_hand.kind == "ranged" and not npc.can_reach(npc.target_at)

    def _should_back_away(self, npc: Npc[State], least_range: float) -> bool:
        """True only now and then, so that a shooter that is being chased still fights."""
        state, now = npc.state, npc.now
        if now < state.stands_ground_until or npc.distance_to(npc.target_at) >= least_range:
            return False
        if npc.timer_running("swapped"):
            return False  # it uses the weapon that it has just taken up
        state.stands_ground_until = now + self.tuning.back_away_every
        # From any farther away, the NPC would lose sight of a target in a hiding place.
        return state.tactic != "charge" and not npc.target_is_hiding


def _keep_turn(npc: Npc[State], tactic: Tactic) -> Tactic:
    """The NPC makes do with the weapon in its hand, if it would lose its turn by swapping."""
    shoots = npc.in_hand.kind == "ranged"
    swaps = tactic == "melee" if shoots else tactic in ("shoot", "charge")
    if not (swaps and npc.loaded and npc.combat.swap_costs_turn):
        return tactic
    return "shoot" if shoots else "melee" if npc.can_reach(npc.target_at) else tactic


def _has_tricks(npc: Npc[State]) -> bool:
    """Whether the NPC has something to use at the right moment, which nothing wakes it for."""
    has, weapon = npc.type.abilities, npc.weapon
    return any((has.cloak, has.teleport, has.beam, has.volley, weapon and weapon.melee_against))


def choose_tactic(npc: Npc[State], must_fight: bool) -> Tactic:
    """With `must_fight`, the NPC neither retreats nor runs for a console."""
    weapon, loaded = npc.weapon, npc.loaded
    shoots = loaded and weapon is not None and weapon.kind == "ranged"
    tactic = _preferred_tactic(npc, must_fight, loaded, shoots)
    # The NPC does not put a loaded weapon away for a target that it cannot walk to.
    return "shoot" if shoots and tactic == "melee" and not npc.can_reach(npc.target_at) else tactic


def _preferred_tactic(npc: Npc[State], must_fight: bool, loaded: bool, shoots: bool) -> Tactic:
    combat, profile = npc.combat, npc.type.combat
    tactic = combat.tactic
    # The timer "melee" keeps a shooter from swapping weapons back and forth.
    if combat.prefers_melee:
        if shoots and tactic in ("shoot", "charge") and not npc.timer_running("melee"):
            npc.start_timer("melee", profile.override_seconds)
        return "melee"
    if not loaded and tactic in ("shoot", "charge", "melee"):
        tactic = "alarm" if profile.no_weapon == "run_for_alarm" else profile.no_weapon
    if must_fight and tactic in ("alarm", "retreat"):
        tactic = "shoot"
    if tactic not in ("shoot", "charge"):
        return tactic
    if not shoots:
        return "melee"
    weapon = npc.weapon
    if weapon and weapon.melee_against and npc.sees_target:
        target = npc.target
        if target and target.combat.hit_reaction in weapon.melee_against:
            npc.start_timer("melee", weapon.melee_seconds)
            return "melee"
    return tactic
