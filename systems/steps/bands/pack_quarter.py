"""The step of a creature in a pack."""

from ....components.dungeon import Member, Pack
from ....native import Wake, enumeration
from ...core import Actor, Is, event
from ...dungeon.dungeon import creature_of
from ...dungeon.packs import CALLED_AWAY
from ...dungeon.party import spell_weapon
from ...npc import Npc
from ...planner import Done, Outcome, Step, StepTuning, Wait, step

CAST = event("cast", "A creature has cast a spell.", target="At whom.", spell="Its name.")
NEWS = Wake.HURT | Wake.TARGET | Wake.SIGHTED
WAITING = Wait(NEWS | Wake.ORDERS | Wake.DISPLACED)
HARMFUL, ATTACK = enumeration("CELL")["harmful"], enumeration("BRANCH")["attack"]
# In metres: nearer to its post than this, it stays where it is.
NEAR_ENOUGH = 0.1
# Seconds between two looks at whether it is out of the fire.
BURNING = 0.1


@step("keep_quarter", needs=Is.IN_PACK, forbids=CALLED_AWAY)
class KeepQuarter(Step[StepTuning]):
    """Keeps its quarter of its pack's square, and attacks when its timer says so."""

    def start(self, npc: Npc) -> Outcome:
        if place := npc._systems.packs.dungeon.places.get(npc.handle):
            place[1].victim = 0  # picked before it was interrupted
        return self.resume(npc, Wake.HURT | Wake.SIGHTED * npc.sees_target)

    def resume(self, npc: Npc, woke: int) -> Outcome:
        packs = npc._systems.packs
        if npc.handle not in packs.dungeon.places:
            return Done("has left its pack")
        pack, member = packs.dungeon.places[npc.handle]
        if woke & NEWS:
            packs.heed(pack, woke)
        if pack.frozen:
            npc.state.clear()
            npc.stand()
            npc.face(npc.heading)
            return WAITING
        if "spell" in npc.state:
            if npc.now < npc.state["at"]:
                return Wait(WAITING.until, npc.state["at"] - npc.now)
            self._loose(npc, npc.state.pop("spell"), npc.state.pop("victim"))
        victim, member.victim = npc.game.actors.get(member.victim), 0
        if victim and victim.alive:
            return self._attack(npc, pack, member, victim)
        return self._take_post(npc, pack, member)

    def stop(self, npc: Npc, reason: str) -> None:
        if not npc.has(Is.RIDING):
            npc.game.tables.speed_type[npc.slot] = npc.archetype.index
        if npc.has(CALLED_AWAY):
            npc._systems.packs.dismiss(npc)

    def _take_post(self, npc: Npc, pack: Pack, member: Member) -> Outcome:
        dungeon = npc._systems.packs.dungeon
        post, nature = dungeon.post(pack, member), dungeon.natures[pack.id]
        if (early := pack.sets_off - npc.game.tick) > 0:
            npc.stand()
            return Wait(WAITING.until, early / npc.game.rate)
        npc.game.tables.speed_type[npc.slot] = nature.gear
        npc.face(90 * pack.facing)
        away = npc.distance_to(post)
        if npc.has(Is.OBSTRUCTED):
            if npc.game.core.map.flags(*npc.position) & HARMFUL and away > NEAR_ENOUGH:
                # A path would take each to its own nearest way out, and part the pack.
                npc.stand()
                npc.desire(npc.bearing_to(post), gait="run")
                return Wait(WAITING.until, BURNING)
            npc.set_condition(Is.OBSTRUCTED, False)
        if away > NEAR_ENOUGH:
            # Within its square it sidles, so as not to take its eyes off the party.
            sidles = pack.leaving is None and away < dungeon.squares.side
            npc.go_to(post, nature.gait, aimed=sidles)
        else:
            npc.stand()
        return WAITING

    def _attack(self, npc: Npc, pack: Pack, member: Member, victim: Actor) -> Outcome:
        combat = npc.game.core.combat
        if member.spell:
            spell = spell_weapon(npc._systems.packs.dungeon, member.spell)
            self._spend(npc, "cast", spell.duration, spell.interval)
            npc.state.update(spell=member.spell, victim=victim.handle, at=npc.now + spell.wind_up)
            return Wait(WAITING.until, spell.wind_up)
        weapon = npc.in_hand
        if weapon.kind == "ranged":
            combat.shoot(npc.handle, victim.handle, 0, 0, 0)
        elif creature_of(npc).steals and npc._systems.packs.steal(pack, npc, victim):
            self._spend(npc, "steal", weapon.duration, weapon.interval)
        elif (technique := combat.pick_technique(npc.handle, victim.handle, ATTACK)) >= 0:
            combat.perform_technique(npc.handle, victim.handle, technique)
        else:
            npc.look_at(victim.position)  # none of its techniques goes that way
            return WAITING
        # A technique may carry it out of its quarter.
        return Wait(WAITING.until, weapon.duration)

    def _spend(self, npc: Npc, action: str, seconds: float, interval: float) -> None:
        npc.act(action, seconds)
        npc.game.tables.ready_at[npc.slot] = npc.game.tick + npc.game.ticks(interval)

    def _loose(self, npc: Npc, spell: str, victim: int) -> None:
        game = npc.game
        target = game.actors.get(victim)
        if target and game.core.combat.shoot_with(
            npc.handle, victim, game.weapon_table.named[spell]
        ):
            npc.emit(CAST, target=target.id, spell=spell)
