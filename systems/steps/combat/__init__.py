"""The steps of a fight."""

from . import (  # noqa: F401 (each declares its steps)
    attack,
    attack_nodes,
    attack_position,
    attack_preview,
    circle,
    cover,
    flee,
    give_up,
    hit_reactions,
    morale_reactions,
    retreat,
    shelter,
    taunts,
    weapon_change,
)
