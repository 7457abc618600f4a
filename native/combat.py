"""The handle for combat: targets, weapons, melee, shooting, morale and fight circles."""

from collections.abc import Callable, Mapping

from .binding import Binding, new_struct
from .geometry import Point

Tuning = Mapping[str, object]


class Combat:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.wield: Callable[[int, bool], bool] = call("wield")
        self.give_weapon: Callable[[int, int, int], bool] = call("give_weapon")
        self.drop_weapon: Callable[[int], int] = call("drop_weapon")
        self.drop_item: Callable[[float, float, int], int] = call("drop_item")
        self.drop_row: Callable[[int], int] = call("drop_row")
        self.pick_up: Callable[[int, int, int], bool] = call("pick_up")
        self.nearest_weapon: Callable[[int, float], int] = call("nearest_weapon")
        self.strike: Callable[[int, int], bool] = call("strike")
        self.pick_technique: Callable[[int, int, int], int] = call("pick_technique")
        self.perform_technique: Callable[[int, int, int], bool] = call("perform_technique")
        self.guard: Callable[[int, int, int], bool] = call("guard")
        self.melee_victim: Callable[[int], int] = call("melee_victim")
        self.shoot: Callable[[int, int, float, float, int], bool] = call("shoot")
        self.shoot_with: Callable[[int, int, int], bool] = call("shoot_with")
        self.shoot_from_sky: Callable[[float, float, int], bool] = call("shoot_from_sky")
        self.beam: Callable[[int, int, float, float], bool] = call("beam")
        self.damage: Callable[[int, int, float, int, bool], bool] = call("damage")
        self.apply_effect: Callable[[int, int], bool] = call("apply_effect")
        self.execute: Callable[[int, int, int], bool] = call("execute")
        self.shift_morale: Callable[[int, float], bool] = call("shift_morale")
        self.ring_place: Callable[[int], Point | None] = binding.pointing("ring_place")
        self.threat_score: Callable[[int, int], float] = call("threat_score")
        self.set_target: Callable[[int, int], bool] = call("set_target")
        self.set_standing: Callable[[int, int, int, int], bool] = call("set_standing")
        self.attack_position: Callable[[int, float], Point | None]
        self.attack_position = binding.pointing("attack_position")
        self.sees_target_from: Callable[[int, float, float], bool] = call("sees_target_from")
        self.purge_from_pursuers: Callable[[int], list[int]] = binding.listing(
            "purge_from_pursuers"
        )
        self.purge_facts_about: Callable[[int, bool], list[int]] = binding.listing(
            "purge_facts_about"
        )
        self.context: Callable[[int], int] = call("context")
        self.offer_context: Callable[[], None] = call("offer_context")
        self.update_fighters: Callable[[], None] = call("update_fighters")
        self.arrange_circles: Callable[[], None] = call("arrange_circles")
        self.weapons_wanted: Callable[[], list[int]] = binding.listing("weapons_wanted")
        self.catalysts_met = binding.listing_with_reasons("catalysts_met")
        self.greetings_due = binding.listing_with_reasons("greetings_due")
        self.rank_threats: Callable[[], list[int]] = binding.listing("rank_threats")
        self.resolve_combat: Callable[[], None] = call("resolve_combat")
        self.deaths: Callable[[], list[int]] = binding.listing("deaths")

    def set_weapon(self, index: int, tuning: Tuning) -> None:
        if not self._call("weapon_set")(index, new_struct("WeaponTuning", tuning)):
            raise ValueError("there are too many weapons")

    def set_skill(self, index: int, tuning: Tuning) -> None:
        if not self._call("skill_set")(index, new_struct("Skill", tuning)):
            raise ValueError("there are too many skills")

    def set_technique(self, breed: int, index: int, tuning: Tuning) -> None:
        if not self._call("technique_set")(breed, index, new_struct("Technique", tuning)):
            raise ValueError("a type has too many techniques")

    def technique_weight(self, actor: int, enemy: int, index: int) -> tuple[float, ...]:
        """The final weight, and its factors for the prospect, for repeating and for an edge."""
        return self._call("technique_weight")(actor, enemy, index), *self._answer[:3]
