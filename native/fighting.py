"""The handle for arms.h, melee.h, shooting.h, reeling.h, morale.h and circle.h."""

from collections.abc import Callable, Mapping

from .binding import Binding, new_struct
from .geometry import Point

Tuning = Mapping[str, object]


class Fighting:
    def __init__(self, binding: Binding) -> None:
        call = self._call = binding.call
        self._answer = binding.answer
        self.wield: Callable[[int, bool], bool] = call("wield")
        self.arm: Callable[[int, int, int], bool] = call("arm")
        self.drop_weapon: Callable[[int], int] = call("drop_weapon")
        self.drop_item: Callable[[float, float, int], int] = call("drop_item")
        self.drop_row: Callable[[int], int] = call("drop_row")
        self.pick_up: Callable[[int, int, int], bool] = call("pick_up")
        self.nearest_weapon: Callable[[int, float], int] = call("nearest_weapon")
        self.strike: Callable[[int, int], bool] = call("strike")
        self.draw_technique: Callable[[int, int, int], int] = call("draw_technique")
        self.perform: Callable[[int, int, int], bool] = call("perform")
        self.guard: Callable[[int, int, int], bool] = call("guard")
        self.melee_victim: Callable[[int], int] = call("melee_victim")
        self.shoot: Callable[[int, int, float, float, int], bool] = call("shoot")
        self.conjure: Callable[[int, int, int], bool] = call("conjure")
        self.rain: Callable[[float, float, int], bool] = call("rain")
        self.beam: Callable[[int, int, float, float], bool] = call("beam")
        self.damage: Callable[[int, int, float, int, bool], bool] = call("damage")
        self.afflict: Callable[[int, int], bool] = call("afflict")
        self.execute: Callable[[int, int, int], bool] = call("execute")
        self.shift_morale: Callable[[int, float], bool] = call("shift_morale")
        self.ring_place: Callable[[int], Point | None] = binding.pointing("ring_place")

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
