"""The step that warns of a blow."""

from garrison.systems.steps import HIT_REACTION, Is, Npc, Outcome, Step, StepTuning, step


@step("attack_preview", needs=Is.HAS_TARGET, forbids=Is.WAITING | HIT_REACTION)
class AttackPreview(Step[StepTuning]):
    """Telegraphs a blow, so that a player can counter it."""

    def start(self, npc: Npc) -> Outcome:
        seconds, target = npc.type.melee.telegraph, npc.target
        npc.combat.telegraph(seconds)
        # The NPC stands, so that it can lunge. But it keeps up with a target that may be moving.
        if target and (target.under_way or target.is_placed):
            npc.engage("run", "close")
        else:
            npc.stand()
        return npc.act("telegraph", seconds, hold=False)
