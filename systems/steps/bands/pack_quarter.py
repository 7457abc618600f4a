"""The step of a creature in a dungeon pack."""

from dataclasses import dataclass

from garrison.systems.steps import Done, Is, Npc, Outcome, Step, StepTuning, Wait, Wake, step

# The orders that take a creature out of its pack.
CALLED_AWAY = Is.HAS_ERRAND | Is.IN_BAND | Is.GUIDING | Is.HAS_NODE | Is.RIDING | Is.ATTACHED
NEWS = Wake.HURT | Wake.TARGET | Wake.SIGHTED
WAITING = Wait(NEWS | Wake.ORDERS | Wake.DISPLACED)
# Metres from its post within which the creature stays where it is.
NEAR_ENOUGH = 0.1
# Seconds between two checks on whether the creature is out of the fire.
BURNING_CHECK = 0.1


@dataclass(slots=True)
class State:
    # The spell that the creature is winding up.
    spell: str | None = None
    victim_id: int | None = None
    casts_at: float = 0.0


@step("keep_quarter", needs=Is.IN_PACK, forbids=CALLED_AWAY)
class KeepQuarter(Step[StepTuning, State]):
    """Keeps the creature's quarter of its pack's square, and attacks when the pack says so."""

    def start(self, npc: Npc[State]) -> Outcome:
        if npc.pack.exists:
            npc.pack.take_victim()  # drops an order from before the interruption
        return self.resume(npc, Wake.HURT | Wake.SIGHTED * npc.sees_target)

    def resume(self, npc: Npc[State], woke: int) -> Outcome:
        state, pack = npc.state, npc.pack
        if not pack.exists:
            return Done("has left its pack")
        if woke & NEWS:
            pack.report(woke)
        if pack.is_frozen:
            state.spell = None
            npc.stand()
            npc.face(npc.heading)
            return WAITING
        if state.spell:
            if npc.now < state.casts_at:
                return Wait(WAITING.until, state.casts_at - npc.now)
            if victim := npc.find_actor(state.victim_id):
                pack.cast(state.spell, victim)
            state.spell = None
        victim = pack.take_victim()
        return self._attack(npc, victim) if victim and victim.alive else self._take_post(npc)

    def stop(self, npc: Npc[State], reason: str) -> None:
        npc.pack.keep_pace(False)
        if npc.has(CALLED_AWAY):
            npc.pack.leave()

    def _take_post(self, npc: Npc[State]) -> Outcome:
        pack = npc.pack
        if seconds := pack.moves_in:
            npc.stand()
            return Wait(WAITING.until, seconds)
        pack.keep_pace(True)
        npc.face(pack.heading)
        post = pack.post
        away = npc.distance_to(post)
        if npc.has(Is.OBSTRUCTED):
            if npc.map.is_harmful(npc.position) and away > NEAR_ENOUGH:
                # A path would take each creature to its own nearest way out, and split the pack.
                npc.stand()
                npc.desire(npc.bearing_to(post), gait="run")
                return Wait(WAITING.until, BURNING_CHECK)
            npc.set_condition(Is.OBSTRUCTED, False)
        if away > NEAR_ENOUGH:
            pack.go_to(post)
        else:
            npc.stand()
        return WAITING

    def _attack(self, npc: Npc[State], victim: Npc) -> Outcome:
        state, pack, weapon = npc.state, npc.pack, npc.in_hand
        if spell := pack.spell:
            wind_up = pack.begin_spell(spell)
            state.spell, state.victim_id, state.casts_at = spell, victim.id, npc.now + wind_up
            return Wait(WAITING.until, wind_up)
        if weapon.kind == "ranged":
            npc.combat.shoot_at(victim)
        elif not pack.steal(victim) and not pack.strike(victim):
            npc.look_at(victim.position)  # no technique reaches that way, so the creature turns
            return WAITING
        # A technique may carry the creature out of its quarter, so it wakes afterwards to go back.
        return Wait(WAITING.until, weapon.duration)
