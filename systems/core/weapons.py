"""Hands every weapon, skill and technique of a scenario over to C, and keeps their numbers."""

from typing import TYPE_CHECKING

from ...config.loading.inheritance import shared_record
from ...config.pacing import pause_point
from ...config.schema.characters import CharacterType
from ...config.schema.combat import CASES, OVERRIDDEN_RANGES, REGENERATING
from ...config.schema.melee import Move, Technique
from ...config.schema.weapons import Accuracy, FireMode, Weapon
from ...config.sharing import once_for_each
from ...native import Limit, enumeration, unit_vector
from .actor import Actor
from .archetypes import Archetype
from .tuning import RANKS, bits, by_enum, half_arc_cosine, same_names

if TYPE_CHECKING:
    from .game import Game

# An NPC with one of these behaviours takes no turn (attack token), and no place on a ring.
ABSTAINING = ("none", "stare", "channel_beam", "phantom_volley", "phantom_advance")
EFFECTS = enumeration("EFFECT")


@once_for_each
def _weapon_key(weapon: Weapon) -> str:
    return weapon.model_dump_json()


class WeaponTable:
    def __init__(self, game: "Game") -> None:
        self.game = game
        # Events look their weapons up in the same list.
        self.weapons = game.events.names.weapons
        self._indexes: dict[str, int] = {}
        self._skills: dict[str, int] = {}
        parts = game.scenario.parts.get("weapon", {})
        self.named = {name: self.index(shared_record(Weapon, part)) for name, part in parts.items()}
        # By type: its weapon's index if it simply attacks with that at every range, or else -1.
        self.plain: list[int] = []
        for archetype in game.archetypes.values():
            pause_point()
            self._tune_type(archetype)
        for item in game.scenario.items:
            game.words["item"].index(item)

    def index(self, weapon: Weapon) -> int:
        key = _weapon_key(weapon)
        if key not in self._indexes:
            game, index = self.game, len(self.weapons)
            game.core.combat.set_weapon(index, self._weapon(weapon))
            game.core.replication.set_word(game.words["weapon"].number, index, weapon.name)
            self._indexes[key] = index
            self.weapons.append(weapon)
        return self._indexes[key]

    def skill(self, archetype: Archetype, weapon: Weapon | None) -> int:
        """The index of a type's skill with a weapon. All were numbered when the world was made."""
        return self._skill(archetype.spec.skill.with_weapon(weapon.name if weapon else ""))

    def give(self, actor: Actor, index: int) -> None:
        """Arms the actor with the weapon of this index, fully loaded. 0 disarms it."""
        skill = self.skill(actor.archetype, self.weapons[index])
        self.game.core.combat.give_weapon(actor.handle, index, skill)

    def _skill(self, skill: Accuracy) -> int:
        key, ticks = skill.model_dump_json(include=set(Accuracy.model_fields)), self.game.ticks
        if key not in self._skills:
            self._skills[key] = len(self._skills)
            self.game.core.combat.set_skill(
                self._skills[key],
                {
                    "prediction": skill.prediction,
                    "compensation": skill.compensation,
                    "group_degrees": skill.group,
                    "centre_degrees": skill.centre,
                    "wild_degrees": skill.wild,
                    "sample_ticks": ticks(skill.delay),
                    "settle_ticks": ticks(skill.settle_seconds),
                    "least_pause_ticks": ticks(skill.pause[0]),
                    "most_pause_ticks": ticks(skill.pause[1]),
                },
            )
        return self._skills[key]

    def _mode(self, mode: FireMode) -> dict[str, object]:
        ticks, (along, up) = self.game.ticks, unit_vector(mode.loft)
        return mode.model_dump(
            include={"damage", "speed", "gravity", "recoil", "dodge_radius", "spread", "pellets"}
        ) | {
            "loft": up / along,
            "homing_degrees": mode.homing / self.game.rate,
            "wind_up_ticks": ticks(mode.wind_up),
            "attack_ticks": ticks(mode.duration),
            "interval_ticks": ticks(mode.interval),
            "effect": EFFECTS[mode.effect],
        }

    def _weapon(self, weapon: Weapon) -> dict[str, object]:
        same = {"reach", "least_range", "preferred_range", "aim_point", "loudness"}
        same |= {"clip", "drops", "picked_up"}
        return weapon.model_dump(include={*same, "breaks", "blast"}) | {
            "modes": [self._mode(weapon), self._mode(weapon.second or weapon)],
            "kind": enumeration("WEAPON")[weapon.kind],
            "sound": enumeration("SOUND")[weapon.sound],
            "arc_degrees": weapon.arc,
            "aim_degrees": weapon.aim_error,
            "impact_radius": weapon.impact,
            "reload_ticks": self.game.ticks(weapon.reload),
            "clips": Limit.ENDLESS_CLIPS if weapon.clips is None else weapon.clips,
            "ranks": sum(
                1 << bit
                for rank, bit in RANKS.items()
                if weapon.ranks is None or rank in weapon.ranks
            ),
        }

    def _move(self, move: Move) -> dict[str, object]:
        game = self.game
        return move.model_dump(include={"damage", "reach", "distance", "drops_shield"}) | {
            "kind": enumeration("MOVE")[move.kind],
            "action": game.words["action"].index(
                move.action or ("strike" if move.kind == "attack" else move.kind)
            ),
            "degrees": move.angle,
            "wind_up_ticks": 0 if move.wind_up is None else game.ticks(move.wind_up),
            "ticks": 0 if move.seconds is None else game.ticks(move.seconds),
            "stance": enumeration("STANCE")[move.height or "none"],
            "unblockable": move.unblockable or move.kind == "throw",
            "effect": EFFECTS[move.effect],
            "on_block": EFFECTS[move.on_block],
        }

    def _technique(self, name: str, technique: Technique) -> dict[str, object]:
        blow, delay = technique.first_blow, technique.repeat_delay
        return technique.model_dump(
            include={"weight", "least", "interruptible", "against_down"}
        ) | {
            "name": self.game.words["line"].index(name),
            "moves": [self._move(move) for move in technique.moves],
            "move_count": len(technique.moves),
            "branch": enumeration("BRANCH")[technique.branch],
            "quarters": bits("QUARTER", technique.zones),
            "generous": technique.generous_direction,
            "reach": blow.reach if blow else 0,
            "closing": technique.closing,
            "repeat_ticks": self.game.ticks(delay) if delay else 0,
        }

    def _conducts(self, spec: CharacterType) -> dict[str, float]:
        """By range case. An ability that no behaviour of the type uses works at every range."""
        behaviours, conduct = spec.combat.behaviours, enumeration("CONDUCT")
        always_heals, always_shields = (
            not set(behaviours) & set(REGENERATING),
            "shielded_melee" not in behaviours,
        )
        in_melee = spec.combat.melee_override != "none"
        return {
            case: conduct["abstains"] * (behaviour in ABSTAINING and not in_melee)
            | conduct["regenerates"] * (always_heals or behaviour in REGENERATING)
            | conduct["shields"] * (always_shields or behaviour == "shielded_melee")
            | conduct["covers"] * (behaviour in ("hold_and_fire", "slow_fire") and case != "short")
            for case, behaviour in zip(CASES, behaviours, strict=True)
        }

    def _tune_type(self, archetype: Archetype) -> None:
        game, spec, ticks = self.game, archetype.spec, self.game.ticks
        combat, melee, dodge, morale, abilities = (
            spec.combat,
            spec.melee,
            spec.dodge,
            spec.morale,
            spec.abilities,
        )
        for index, (name, technique) in enumerate(melee.techniques.items()):
            game.core.combat.set_technique(archetype.index, index, self._technique(name, technique))
        for skill in (spec.skill, *spec.skill.weapons.values()):
            self._skill(skill)
        if abilities.volley:
            self.index(abilities.volley.shot)
        overridden = OVERRIDDEN_RANGES.get(combat.melee_override, ())
        behaviours = {
            case: len(CASES) if case in overridden else combat.behaviours.index(behaviour)
            for case, behaviour in zip(CASES, combat.behaviours, strict=True)
        }
        weapon = self.index(spec.weapon) if spec.weapon else 0
        self.plain.append(weapon if _has_no_tactics(spec) else -1)
        game.archetypes.tune(
            archetype,
            weapon=weapon,
            sidearm=self.index(spec.sidearm),
            skill=self.skill(archetype, spec.weapon),
            **same_names(
                combat,
                "short_range medium_range long_range slack close_to attack_within point_blank"
                " run_down_turn ally_clearance lofted_clearance formation_leash formation_ranks"
                " champion poise",
            ),
            behaviours=by_enum("RANGE", behaviours),
            conducts=by_enum("RANGE", self._conducts(spec)),
            human_shield_cosine=half_arc_cosine(combat.human_shield_arc),
            taunt_chance=combat.ring_taunt,
            recoil_ticks=ticks(combat.recoil_seconds),
            stun_ticks=ticks(combat.stun_seconds),
            unconscious_ticks=ticks(combat.unconscious_seconds)
            if combat.unconscious_seconds
            else 0,
            get_up_ticks=ticks(combat.get_up_seconds),
            least_down_ticks=ticks(combat.down_seconds[0]),
            most_down_ticks=ticks(combat.down_seconds[1]),
            prospects=by_enum("PROSPECT", melee.prospects.model_dump()),
            least_manoeuvre_ticks=ticks(melee.manoeuvre_every[0]),
            most_manoeuvre_ticks=ticks(melee.manoeuvre_every[1]),
            evade=melee.dodge,
            evade_extra=melee.dodge_extra,
            evade_threshold=melee.dodge_threshold,
            **same_names(
                melee,
                "repeat_penalty edge_penalty notice block block_group change_stance stop_short"
                " break_off",
            ),
            guard_cosine=half_arc_cosine(melee.guard_arc),
            guard_ticks=ticks(melee.guard_seconds),
            throw_ticks=ticks(melee.throw_seconds),
            dodge_room=dodge.room,
            dodge_weight=0 if spec.player else dodge.weight,
            dodge_delay_ticks=ticks(dodge.delay),
            dodge_rest_ticks=ticks(dodge.rest),
            grace_ticks=ticks(spec.combat.grace),
            dodge_ticks=ticks(dodge.seconds),
            dodges_closing=dodge.closing,
            dodges_shooting=enumeration("DODGING")[dodge.shooting],
            retreats=spec.may_retreat and not spec.player,
            morale=morale.resting,
            wound_morale=morale.wounds,
            ally_morale=morale.ally_death,
            enemy_morale=morale.enemy_death,
            shaken_below=morale.retreat_below,
            afraid_below=morale.flee_below,
            **same_names(morale, "recovery jump steady_above fire_range beast_range"),
        )
        if heals := abilities.regenerate:
            game.archetypes.tune(
                archetype,
                regeneration=heals.rate,
                regenerates_to=spec.health * heals.up_to,
                regenerate_ticks=ticks(heals.after),
            )
        if shield := abilities.shield:
            game.archetypes.tune(
                archetype, shield=shield.absorbs, shield_down_ticks=ticks(shield.down_seconds)
            )


def _has_no_tactics(spec: CharacterType) -> bool:
    weapon, combat = spec.weapon, spec.combat
    if (
        weapon is None
        or weapon.draw
        or weapon.melee_against
        or (weapon.clip and weapon.clips is not None)
    ):
        return False
    allowed = (
        {"hold_and_fire"}
        if weapon.kind == "ranged"
        else {"hold_and_fire", "firing_charge", "melee"}
    )
    unaided = not any(
        (spec.abilities.cloak, spec.abilities.teleport, spec.abilities.beam, spec.abilities.volley)
    )
    return (
        unaided
        and set(combat.behaviours) <= allowed
        and (combat.melee_override == "none" or weapon.kind == "melee")
    )
