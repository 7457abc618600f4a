"""Makes an NPC ambient, and releases it. Only this module does, so the counts stay right."""

from ...components.population import FromSpawner, Source
from ...config.schema.population import Removal
from ..core import Actor, Is

NEVER_REMOVED = Removal()


def set_removal(npc: Actor, name: str | None) -> None:
    """Gives the NPC one of the scenario's `removals`, or none."""
    game, slot, tables = npc.game, npc.slot, npc.game.tables
    rule = game.scenario.removals[name] if name else NEVER_REMOVED
    tables.removed_beyond[slot] = rule.beyond or 0
    tables.unseen_ticks[slot] = 0 if rule.off_screen is None else game.ticks(rule.off_screen)
    tables.leaves_at[slot] = 0 if rule.after is None else game.tick + game.ticks(rule.after)


def make_ambient(npc: Actor, source: Source, removal: str | None) -> None:
    """Counts the NPC as ambient. Its spawner, if any, counted it when it was requested."""
    npc.job.source = source
    npc.game.census.living += 1
    set_removal(npc, removal)


def release(npc: Actor) -> None:
    """Stops counting an NPC that has died, gone or changed side. No rule will remove it now."""
    game, source = npc.game, npc.job.source
    if source is None:
        return
    npc.job.source = None
    game.census.living -= 1
    if isinstance(source, FromSpawner):
        game.tables.filled[source.row] -= 1
        # Its replacement waits out the delay, as any spawn does.
        delay = game.scenario.spawners[game.tables.spawner_kind[source.row]].delay
        due_at = game.tables.due_at
        due_at[source.row] = max(due_at[source.row], game.tick + game.ticks(delay))
    set_removal(npc, None)
    game.tables.leash[npc.slot] = 0
    npc.set_condition(Is.STRAYED | Is.LEAVING, False)
