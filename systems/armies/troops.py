"""What a commander knows of a character type: how it can be used, and what it is worth."""

import math
from dataclasses import dataclass

from ...config.schema.groups import GroupProfile
from ..core import Archetype, Game

# A shooter gets in this many times the blows that one who has to close does.
WORTH_OF_RANGE = 2.5
HEAVY_CHARGE = 2.0


@dataclass(slots=True, frozen=True)
class Troops:
    archetype: Archetype
    drill: GroupProfile
    order_type: str
    usage: frozenset[str]
    weapon: int
    # Of its shots, or 0.
    range: float
    # Damage a second, hand to hand, and how many ranks can strike.
    blows: float
    ranks: int
    spacing: float
    # Strength for each point of health.
    worth: float
    # Damage to a wall each second, from afar.
    breaks: float

    @property
    def charges(self) -> bool:
        return self.drill.charge >= HEAVY_CHARGE


def troops_of(game: Game, archetype: Archetype) -> Troops:
    spec, drill, weapon_table = archetype.spec, archetype.spec.drill, game.weapon_table
    own = spec.weapon or spec.sidearm
    index = weapon_table.named[own.in_ranks] if own.in_ranks else weapon_table.index(own)
    weapon = weapon_table.weapons[index] or own
    shoots = weapon.kind == "ranged"
    by_hand = spec.sidearm if shoots else weapon
    usage = drill.usage
    if usage is None:
        usage = ["climber"] * spec.body.climbs
        if shoots:
            usage += ["avoids_melee", "indirect_fire" if weapon.gravity else "direct_fire"]
        else:
            usage += ["good_in_melee"]
    spacing = 2 * spec.body.radius + drill.spacing
    harm = weapon.damage / max(weapon.interval, 0.1) * (WORTH_OF_RANGE if shoots else 1)
    game.archetypes.tune(
        archetype,
        ranks_weapon=index,
        spacing=spacing,
        **drill.model_dump(
            include={"charge", "charge_range", "brace", "nerve", "battering", "altitude"}
        ),
    )
    return Troops(
        archetype=archetype,
        drill=drill,
        order_type=drill.order_type or ("missile" if shoots else "sword"),
        usage=frozenset(usage),
        weapon=index,
        range=weapon.reach if shoots else 0.0,
        blows=by_hand.damage / max(by_hand.interval, 0.1),
        ranks=max(int(by_hand.reach / spacing), 1),
        spacing=spacing,
        breaks=weapon.breaks / max(weapon.interval, 0.1) * shoots,
        worth=math.sqrt(max(harm, 0.1) / spec.health),
    )
