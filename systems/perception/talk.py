"""Lines of speech, spaced so that a crowd does not say them all at once."""

from ..core import Actor, event

event(
    "talk",
    "An NPC says something.",
    line="The key of the line: `glimpsed`, `heard`, `smelt`, `spotted`, `lost_target`, `coming`,"
    " `give_up`, `all_clear`, `found_body`, `raise_alarm`, `lured`, `menace`, `plead`, `taunt`,"
    " `jeer`, `cheer`, `retreat`, `fear`, `fury`, `enraged`, `terrified`, `falling`, or a key from"
    " a step or from the `say` command.",
)


def say(npc: Actor, line: str) -> bool:
    """Has the NPC say a line if its cooldowns allow, and returns whether it did."""
    game = npc.game
    lines = game.words["line"]
    if line not in lines.indexes and not lines.has_room_for(line, spare=0):
        return False
    return game.core.perception.speak(npc.handle, lines.index(line))
