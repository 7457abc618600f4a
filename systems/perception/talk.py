"""Lines of speech, spaced so that a crowd does not say them all at once."""

from ..core import Actor, event

event(
    "talk",
    "An NPC says something.",
    line="Its key: `glimpsed`, `heard`, `smelt`, `spotted`, `lost_target`, `coming`, `give_up`,"
    " `all_clear`,"
    " `found_body`, `raise_alarm`, `lured`, `menace`, `plead`, `taunt`, `jeer`, `cheer`,"
    " `retreat`, `fear`, `fury`, `enraged`, `terrified`, `falling`, or one from a step or from"
    " `say`.",
)


def say(npc: Actor, line: str) -> bool:
    """Returns whether it was said."""
    game = npc.game
    lines = game.words["line"]
    if line not in lines.indexes and not lines.has_room_for(line, spare=0):
        return False
    return game.core.perception.speak(npc.handle, lines.index(line))
