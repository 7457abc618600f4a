"""Turns a scenario's numbers into those that C takes: ticks for seconds, and indexes for names."""

from collections.abc import Callable

from ...config.characters import CharacterType, ThreatWeights
from ...config.scenario import Scenario
from ...native import enumeration

RANKS = list(ThreatWeights.model_fields)
Ticks = Callable[[float], int]


def world_settings(scenario: Scenario, ticks: Ticks) -> dict[str, object]:
    world, movement = scenario.world, scenario.movement
    shared = {"personal_space", "squeeze", "path_budget", "gravity", "safe_fall", "fall_damage"}
    return movement.model_dump(include=shared | {"tries"}) | {
        "rate": world.rate,
        "near_distance": world.near_distance,
        "look_ticks": ticks(world.look_interval),
        "blocked_ticks": ticks(movement.blocked_after),
        "back_off_ticks": ticks(movement.back_off),
        "link_spacing_ticks": ticks(movement.link_spacing),
    }


def _senses(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    memory = spec.memory
    ages = [memory.definite + memory.strong + memory.weak, memory.definite + memory.strong]
    return {
        "sight_range": 0 if spec.player else spec.sight.range,
        "sight_degrees": spec.sight.angle,
        "hidden_range": spec.sight.hidden_range,
        "memory_ticks": [0, *map(ticks, ages), ticks(memory.definite)],
        "calm_ticks": ticks(spec.alertness.calm_after),
    }


def _threat(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    threat = spec.threat
    return {
        "threat_weights": [getattr(threat.weights, rank) for rank in RANKS],
        "threat_first": [getattr(threat.first, sense) for sense in enumeration("SENSE")],
        "threat_damage": threat.damage,
        "threat_distance": threat.distance,
        "threat_range": threat.range,
        "threat_allies": threat.allies_near,
        "threat_opponents": threat.opponents_near,
        "threat_max": threat.max,
        "threat_threshold": threat.threshold,
        "threat_out_of_reach": threat.out_of_reach,
        "rival_in_reach": threat.rival_in_reach,
        "rival_beyond": threat.rival_beyond,
        "lapse_ticks": ticks(threat.lapse),
    }


def _weapon(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    weapon = spec.weapon
    if weapon is None:
        return {}
    return {
        "weapon": enumeration("WEAPON")[weapon.kind],
        "reach": weapon.reach,
        "preferred_range": weapon.preferred_range,
        "arc_degrees": weapon.arc,
        "damage": weapon.damage,
        "shot_speed": weapon.speed,
        "wind_up_ticks": ticks(weapon.wind_up),
        "attack_ticks": ticks(weapon.duration),
        "interval_ticks": ticks(weapon.interval),
    }


def type_tuning(spec: CharacterType, rate: int, ticks: Ticks) -> dict[str, object]:
    body, speed = spec.body, spec.speed
    return {
        "player": spec.player,
        "rank": RANKS.index("player" if spec.player else spec.rank),
        "health": spec.health,
        "afraid_below": spec.health * spec.retreat_below if spec.may_retreat else 0,
        "radius": body.radius,
        "height": body.height,
        "eye": body.eye,
        "turn_degrees": body.turn_rate / rate,
        "look_degrees": body.look_rate / rate,
        "look_limit_degrees": body.look_limit,
        "speeds": [speed.creep, speed.walk, speed.run],
        "aimed_share": speed.aimed,
        "acceleration": speed.acceleration,
        **_senses(spec, ticks),
        **_threat(spec, ticks),
        **_weapon(spec, ticks),
    }
