"""Puts a stored cause into words, as `why` gives it."""

from string import Formatter
from typing import Any

from ...components.causes import FormerNames, StoredCause, unpacked
from ...native import as_list
from ..core import Game

# By a cause's key: its kind, and its texts. The first text that the cause can fill in is used.
WORDS: dict[str, tuple[str, ...]] = {
    # How an NPC learns of an enemy: the members of `Learnt` in C.
    "sight": ("saw", "saw {about}"),
    "glimpse": ("saw", "glimpsed {about}", "glimpsed something"),
    "hearing": ("heard", "heard {about}"),
    "smell": ("smelt", "smelt {about}", "smelt something"),
    "hit": ("hit", "was hit by {actor}", "was hurt"),
    "told": (
        "told",
        "told of {about} by {actor}",
        "told of trouble by {actor}",
        "told of {about}",
        "told of trouble",
    ),
    "command": ("told", "told of {about} by a command"),
    "revealed": ("order", "was shown where {about} is"),
    "alarm": (
        "alarm",
        "alarm raised by {actor} in {detail}",
        "alarm raised by {actor}",
        "alarm raised in {detail}",
        "alarm raised",
    ),
    "ally": ("saw", "saw {actor} alarmed by {about}"),
    "witness": ("saw", "witnessed {about} attack {actor}"),
    "bump": ("hit", "its pack was bumped by {actor}"),
    # The other causes of a disturbance.
    "unimportant": ("heard", "heard a faint noise"),
    "interesting": ("heard", "heard a noise"),
    "danger": ("heard", "heard something dangerous"),
    "melee": ("heard", "heard a fight"),
    "gunfire": ("heard", "heard gunfire"),
    "shot": ("heard", "heard a shot from {about}", "heard a shot"),
    "fall": ("heard", "heard {about} fall"),
    "lure": ("heard", "heard a lure thrown by {actor}", "heard a lure"),
    "trail": ("smelt", "smelt the trail of {about}", "smelt a trail"),
    "body": ("saw", "saw the body of {about}"),
    "killing": ("saw", "saw {about} strike down an ally", "saw an ally struck down"),
    "ally_disturbed": ("saw", "saw {actor} disturbed"),
    "ally_threatened": ("saw", "saw {actor} alarmed by {about}", "saw {actor} alarmed"),
    "ally_damaged": ("saw", "saw {actor} hurt by {about}", "saw {actor} hurt"),
    "bait": ("noticed", "noticed bait thrown by {actor}", "noticed bait"),
    "distraction": ("noticed", "was distracted"),
    "thrower": ("noticed", "saw through a trick"),
    "out_of_place": ("noticed", "noticed the {detail} out of place"),
    "straggler": ("noticed", "noticed that {about} had fallen behind"),
    # Its target.
    "picked": ("target", "turned to {about}"),
    "selected": ("target", 'the select "{detail}" picked {about}'),
    "defends": ("target", "{about} hurt its leader"),
    "dropped": ("target", "dropped {about} as its target"),
    "lost": ("lost", "lost track of {about}"),
    "lost_sight": ("lost", "lost sight of {about}"),
    "gone": ("lost", "{about} left the world"),
    "died": ("died", "{about} died"),
    "knocked_out": ("died", "{about} was knocked out"),
    # The rest.
    "grapple": ("hit", "grappled with {actor}"),
    "under_fire": ("hit", "came under fire from {actor}", "came under fire"),
    "alarm_level": ("alarm", "the alarm in {detail} is high"),
    "morale": ("morale", "{detail}"),
    "order": ("order", "{detail}"),
    "order_about": ("order", "{detail} {about}"),
    "marked": ("order", "its group sent it against {about}"),
    "dominated": ("order", "was dominated by {actor}"),
    "condition": ("condition", "{detail}"),
}


def _name(game: Game, id_: int) -> str:
    if actor := game.actors.by_id.get(id_):
        return actor.name or f"{actor.type_name} #{id_}"
    return game.singleton(FormerNames).by_id.get(id_, f"#{id_}")


def describe_cause(game: Game, stored: StoredCause, tick: int) -> dict[str, Any] | None:
    """`tick` is for a cause that has none of its own."""
    if stored is None:
        return None
    cause = unpacked(stored)
    known = {
        "actor": cause.actor and _name(game, cause.actor),
        "about": cause.about and _name(game, cause.about),
        "detail": cause.detail,
    }
    kind, *texts = WORDS[cause.key]
    fitting = (
        text
        for text in texts
        if all(known[field] for _, field, _, _ in Formatter().parse(text) if field)
    )
    names = {field: name or "someone" for field, name in known.items()}
    return {
        "kind": kind,
        "text": next(fitting, texts[-1]).format_map(names),
        "actor": cause.actor or None,
        "tick": tick if cause.tick is None else cause.tick,
        "about": cause.about or None,
        "at": None if cause.at is None else as_list(cause.at, 3),
    }
