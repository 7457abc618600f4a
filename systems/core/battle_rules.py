"""Turns the settings of battles and sieges into the numbers that C takes."""

from ...config.schema.scenario import Scenario
from .tuning import Ticks, by_enum, same_names


def battle_rules(scenario: Scenario, ticks: Ticks) -> dict[str, object]:
    battles, sieges = scenario.battles, scenario.sieges
    return {
        **same_names(battles, "slots line_ratio column_ratio breaks_below steadied rout_scatter"),
        **same_names(battles, "recovery recovery_delay depleted_morale"),
        **same_names(battles, "lock_ticks decision_ticks replan_ticks retreat_ticks bogged_ticks"),
        **same_names(sieges, "exposed tired wall_decision_ticks ram_reach gate_reach"),
        "detour": scenario.population.detour,
        "march": battles.march.model_dump(),
        "shocks": by_enum("SHOCK", battles.shocks.model_dump()),
        "shooter_ticks": ticks(battles.under_fire.memory),
        "tired_ticks": ticks(sieges.tired_seconds),
    }
