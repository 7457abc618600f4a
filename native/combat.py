"""The handle for combat: targets, weapons, melee, shooting, morale and fight circles."""

from collections.abc import Mapping
from typing import NamedTuple

from .binding import Handle, c_function, new_struct
from .geometry import Point

Tuning = Mapping[str, object]


class TechniqueWeight(NamedTuple):
    """A technique's final weight, and the three multipliers that went into it."""

    weight: float
    prospect: float
    repeat: float
    edge: float


class Combat(Handle):
    """A call that returns a bool returns False if it did nothing."""

    # Tuning

    @c_function("gar_weapon_set")
    def _weapon_set(self, index: int, tuning: object, /) -> bool:
        """Takes a `WeaponTuning`."""

    @c_function("gar_skill_set")
    def _skill_set(self, index: int, skill: object, /) -> bool:
        """Takes a `Skill`."""

    @c_function("gar_technique_set")
    def _technique_set(self, type: int, index: int, technique: object, /) -> bool:
        """Takes a `Technique`."""

    def set_weapon(self, index: int, tuning: Tuning) -> None:
        if not self._weapon_set(index, new_struct("WeaponTuning", tuning)):
            raise ValueError("there are too many weapons")

    def set_skill(self, index: int, tuning: Tuning) -> None:
        if not self._skill_set(index, new_struct("Skill", tuning)):
            raise ValueError("there are too many skills")

    def set_technique(self, archetype: int, index: int, tuning: Tuning) -> None:
        if not self._technique_set(archetype, index, new_struct("Technique", tuning)):
            raise ValueError("a type has too many techniques")

    # Weapons and drops

    @c_function("gar_wield")
    def wield(self, actor: int, sidearm: bool, /) -> bool:
        """Puts the sidearm or the main weapon in the actor's hand."""

    @c_function("gar_give_weapon")
    def give_weapon(self, actor: int, weapon: int, skill: int, /) -> bool:
        """Replaces the main weapon with a loaded one, or with none if `weapon` is 0."""

    @c_function("gar_drop_weapon")
    def drop_weapon(self, actor: int, /) -> int:
        """Drops the main weapon. Returns the drop's row, or -1."""

    @c_function("gar_drop_item")
    def drop_item(self, x: float, y: float, z: float, item: int, /) -> int:
        """Puts an item on the ground. Returns the drop's row, or -1."""

    @c_function("gar_drop_row")
    def drop_row(self, id: int, /) -> int:
        """The row of the drop with this id, or -1."""

    @c_function("gar_pick_up")
    def pick_up(self, actor: int, row: int, skill: int, /) -> bool:
        """Takes a drop. If it is a weapon, the actor drops its own."""

    @c_function("gar_nearest_weapon")
    def nearest_weapon(self, actor: int, range: float, /) -> int:
        """The row of the nearest loaded weapon in sight that the actor can use, or -1."""

    # Attacks

    @c_function("gar_strike")
    def strike(self, actor: int, fire_mode: int, /) -> bool:
        """Attacks the target with the weapon in hand: a shot, or a technique drawn by weight."""

    @c_function("gar_technique_weight")
    def technique_weight(self, actor: int, enemy: int, index: int, /) -> TechniqueWeight:
        """How likely the actor is to choose this technique against the enemy now."""

    @c_function("gar_pick_technique")
    def pick_technique(self, actor: int, enemy: int, branch: int, /) -> int:
        """The index of a technique of the branch, drawn by weight, or -1."""

    @c_function("gar_perform_technique")
    def perform_technique(self, actor: int, enemy: int, index: int, /) -> bool:
        """Starts a technique. With an `enemy` of 0 the actor strikes at the air."""

    @c_function("gar_guard")
    def guard(self, actor: int, stance: int, ticks: int, /) -> bool:
        """Raises the actor's guard for `ticks`, or lowers it if `stance` is 0."""

    @c_function("gar_melee_victim")
    def melee_victim(self, actor: int, /) -> int:
        """The nearest actor that a blow to the front would hit, allies aside, or 0."""

    @c_function("gar_shoot")
    def shoot(self, actor: int, enemy: int, x: float, y: float, z: float, mode: int, /) -> bool:
        """Starts a shot at the enemy, or at the point if `enemy` is 0."""

    @c_function("gar_shoot_with")
    def shoot_with(self, actor: int, enemy: int, weapon: int, /) -> bool:
        """Fires at once from a weapon that the actor need not hold."""

    @c_function("gar_shoot_from_sky")
    def shoot_from_sky(self, x: float, y: float, z: float, weapon: int, /) -> bool:
        """Drops a shot on a point."""

    @c_function("gar_beam")
    def beam(self, actor: int, enemy: int, range: float, damage: float, /) -> bool:
        """Hurts the enemy at once, if it is in range and the line is clear."""

    @c_function("gar_sees_target_from")
    def sees_target_from(self, actor: int, x: float, y: float, z: float, /) -> bool:
        """Whether walls and heights would let the actor see its target from a point."""

    @c_function("gar_ring_place")
    def ring_place(self, actor: int, /) -> Point | None:
        """The actor's place on the ring round its target."""

    # Damage and morale

    @c_function("gar_damage")
    def damage(
        self, victim: int, attacker: int, amount: float, effect: int, unshielded: bool, /
    ) -> bool:
        """Hurts the victim at once. `attacker` may be 0."""

    @c_function("gar_apply_effect")
    def apply_effect(self, actor: int, effect: int, /) -> bool:
        """Staggers, stuns, knocks down or knocks out the actor, unless it is in a worse state
        already. Only an execution is worse than a knockout."""

    @c_function("gar_execute")
    def execute(self, victim: int, by: int, ticks: int, /) -> bool:
        """Holds the victim for `ticks`, and then kills it."""

    @c_function("gar_unpin")
    def unpin(self, actor: int, ticks: int, /) -> bool:
        """Clears `pinned`, and has the actor fight its shooter for `ticks`, wherever that is."""

    @c_function("gar_notice_fall")
    def notice_fall(self, actor: int, /) -> None:
        """Lets allies hear and see that the actor has just been knocked out."""

    @c_function("gar_shift_morale")
    def shift_morale(self, actor: int, by: float, /) -> bool:
        """Adds to the actor's morale, which stays from 0 to 1."""

    @c_function("gar_context")
    def context(self, actor: int, /) -> int:
        """The bits of the context actions that a player could do to the actor now."""

    # Targets

    @c_function("gar_threat_score")
    def threat_score(self, actor: int, index: int, /) -> float:
        """The threat score of the enemy at this index of `Perception.enemies`."""

    @c_function("gar_set_target")
    def set_target(self, actor: int, target: int, /) -> bool:
        """Sets the actor's target, or clears it with 0."""

    @c_function("gar_set_standing")
    def set_standing(self, actor: int, about: int, standing: int, ticks: int, /) -> bool:
        """Changes how an enemy counts as a threat. `ticks` is how long a shunned one stays so."""

    @c_function("gar_swap_costs_turn")
    def swap_costs_turn(self, actor: int, /) -> bool:
        """Whether the NPC would lose its turn by swapping between a ranged and a melee weapon."""

    @c_function("gar_purge_facts_about")
    def purge_facts_about(self, actor: int, forget: bool, /) -> list[int]:
        """Drops stale facts about the actor. Lists the slots that must choose a target again."""

    @c_function("gar_review_sides")
    def review_sides(self, a: int, b: int, /) -> list[int]:
        """After two sides' relation has changed: the slots of the NPCs that must choose again."""

    @c_function("gar_lapse_grudges")
    def lapse_grudges(self, /) -> list[int]:
        """Ends the grudges that have faded, and gives the slots of the NPCs that held them."""

    @c_function("gar_purge_from_pursuers")
    def purge_from_pursuers(self, actor: int, /) -> list[int]:
        """A quicker `purge_facts_about` for a removed actor, which visits only its pursuers."""

    # The passes of a tick

    @c_function("gar_rank_threats")
    def rank_threats(self, /) -> list[int]:
        """Scores threats. Lists the slots whose target Python must decide."""

    @c_function("gar_update_fighters")
    def update_fighters(self, /) -> None:
        """Updates range cases, shields and regeneration."""

    @c_function("gar_update_morale")
    def update_morale(self, /) -> None:
        """Lets morale recover, and updates the conditions that follow from it."""

    @c_function("gar_arrange_circles")
    def arrange_circles(self, rest: float, /) -> None:
        """Hands out turns (attack tokens) and places on rings."""

    @c_function("gar_offer_context")
    def offer_context(self, /) -> None:
        """Updates context actions, and clears the perception overrides that have ended."""

    @c_function("gar_weapons_wanted")
    def weapons_wanted(self, /) -> list[int]:
        """The slots of the NPCs that fight without a loaded weapon, and see one."""

    @c_function("gar_catalysts_met")
    def catalysts_met(self, /) -> list[tuple[int, int]]:
        """The slots of the NPCs that see something that they react to, each with its `CATALYST`."""

    @c_function("gar_resolve_combat")
    def resolve_combat(self, /) -> None:
        """Lands the blows that are due, moves projectiles, and applies all damage together."""

    @c_function("gar_deaths")
    def deaths(self, /) -> list[int]:
        """Marks the actors with no health left as dead, and lists their slots."""
