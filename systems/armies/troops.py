"""What a commander knows of a character type: how to use it, and how strong it is."""

import math
from dataclasses import dataclass

from ...config.schema.groups import GroupProfile
from ..core import Archetype, Game

# A ranged figure gets in this many times the attacks of one that must close to melee.
RANGED_DAMAGE_SCALE = 2.5
# A type counts as a charger from this `charge` up.
MIN_HEAVY_CHARGE = 2.0


@dataclass(slots=True, frozen=True)
class TroopStats:
    """The combat stats of one character type, worked out once."""

    archetype: Archetype
    drill: GroupProfile
    order_type: str
    usage: frozenset[str]
    weapon: int
    # The range of its shots in metres, or 0 for a melee type.
    range: float
    # Melee damage per second.
    melee_dps: float
    # How many ranks can reach the enemy.
    ranks: int
    spacing: float
    # Strength for each point of health.
    strength_per_health: float
    # Ranged damage to a wall per second.
    wall_dps: float

    @property
    def charges(self) -> bool:
        return self.drill.charge >= MIN_HEAVY_CHARGE


def build_troop_stats(game: Game, archetype: Archetype) -> TroopStats:
    """Works out a type's stats, and passes its group settings to C."""
    spec = archetype.spec
    drill = archetype.spec.drill
    weapon_table = game.weapon_table
    carried = spec.weapon or spec.sidearm
    index = (
        weapon_table.named[carried.in_ranks] if carried.in_ranks else weapon_table.index(carried)
    )
    weapon = weapon_table.weapons[index] or carried
    shoots = weapon.kind == "ranged"
    melee_weapon = spec.sidearm if shoots else weapon
    usage = drill.usage
    if usage is None:
        usage = ["climber"] * spec.body.climbs
        if shoots:
            usage += ["avoids_melee", "indirect_fire" if weapon.gravity else "direct_fire"]
        else:
            usage += ["good_in_melee"]
    spacing = 2 * spec.body.radius + drill.spacing
    dps = weapon.damage / max(weapon.interval, 0.1) * (RANGED_DAMAGE_SCALE if shoots else 1)
    game.archetypes.tune(
        archetype,
        ranks_weapon=index,
        spacing=spacing,
        **drill.model_dump(
            include={"charge", "charge_range", "brace", "nerve", "battering", "altitude"}
        ),
    )
    return TroopStats(
        archetype=archetype,
        drill=drill,
        order_type=drill.order_type or ("missile" if shoots else "sword"),
        usage=frozenset(usage),
        weapon=index,
        range=weapon.reach if shoots else 0.0,
        melee_dps=melee_weapon.damage / max(melee_weapon.interval, 0.1),
        ranks=max(int(melee_weapon.reach / spacing), 1),
        spacing=spacing,
        wall_dps=weapon.breaks / max(weapon.interval, 0.1) * shoots,
        strength_per_health=math.sqrt(max(dps, 0.1) / spec.health),
    )
