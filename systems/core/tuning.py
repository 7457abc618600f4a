"""Turns a scenario's numbers into those that C takes: ticks for seconds, and indexes for names."""

from collections.abc import Callable, Iterable

from ...config.schema.characters import BaseThreat, CharacterType, ThreatWeights
from ...config.schema.combat import CrowdLimit
from ...config.schema.scenario import Scenario
from ...config.schema.settings import WorldSettings
from ...native import enumeration

RANKS = list(ThreatWeights.model_fields)
Ticks = Callable[[float], int]


def whole_looks(scenario: Scenario, seconds: float, ticks: Ticks) -> int:
    """In ticks: work that is done on a look must fall due on one."""
    look = ticks(scenario.world.look_interval)
    return look * max(round(ticks(seconds) / look), 1)


def bits(kind: str, names: Iterable[str]) -> int:
    return sum(enumeration(kind)[name] for name in set(names))


def world_settings(scenario: Scenario, ticks: Ticks) -> dict[str, object]:
    world, movement, senses = scenario.world, scenario.movement, scenario.senses
    combat = scenario.combat
    by_rank: dict[str, CrowdLimit] = {str(rank): limit for rank, limit in combat.crowd.items()}
    limits = [by_rank.get(rank, CrowdLimit()) for rank in RANKS]
    shared = {"personal_space", "squeeze", "path_budget", "gravity", "safe_fall", "fall_damage"}
    return movement.model_dump(include=shared | {"tries"}) | {
        "rate": world.rate,
        "near_distance": world.near_distance,
        "look_ticks": ticks(world.look_interval),
        "footstep_ticks": whole_looks(scenario, senses.footstep_interval, ticks),
        "friend_ticks": whole_looks(scenario, senses.ally_interval, ticks),
        "body_ticks": whole_looks(scenario, senses.body_interval, ticks),
        "scent_ticks": ticks(senses.trail_seconds),
        "alert_delays": list(senses.alert_delays.model_dump().values()),
        **senses.model_dump(include={"wall_muffling", "door_muffling", "body_range", "crowd"}),
        **combat.model_dump(
            include={
                "turns",
                "shot_turns",
                "space_opponents",
                "space_allies",
                "ring_radius",
                "ring_spacing",
                "stand_off",
                "death_radius",
                "quick_damage",
                "game_resolves_players",
            }
        ),
        "view_range": scenario.population.view_range,
        "view_degrees": scenario.population.view_angle,
        "turn_ticks": ticks(combat.turn_seconds),
        "quick_ticks": ticks(combat.quick_seconds),
        "drop_ticks": ticks(world.corpse_seconds),
        "capacities": [limit.capacity for limit in limits],
        "weights": [limit.weight for limit in limits],
        "blocked_ticks": ticks(movement.blocked_after),
        "back_off_ticks": ticks(movement.back_off),
        "link_spacing_ticks": ticks(movement.link_spacing),
    }


def _senses(spec: CharacterType, look_interval: float, ticks: Ticks) -> dict[str, object]:
    sight, stimuli, memory = spec.sight, spec.stimuli, spec.memory
    closed = {
        action
        for action, given in (("dominate", spec.follower_side), ("mount", spec.rideable))
        if not given
    }
    same = {
        "close_range",
        "hidden_range",
        "leader_range",
        "delay",
        "sneaking_range",
        "sneaking_delay",
    }
    return sight.model_dump(include=same) | {
        "observers": 0 if spec.player else bits("OBSERVER", spec.sensors.observers),
        "interpreters": 0 if spec.player else bits("INTERPRETER", spec.sensors.interpreters),
        "sight_range": sight.range,
        "sight_degrees": sight.angle,
        "peripheral_range": sight.effective_peripheral_range,
        "peripheral_degrees": sight.peripheral_angle,
        "vertical_degrees": sight.vertical_angle,
        "recognise_range": sight.range if sight.recognise_range is None else sight.recognise_range,
        "detection_fade": look_interval / max(sight.fade, look_interval),
        "ally_range": spec.alertness.ally_range,
        "keenness": spec.hearing.keenness,
        "patience_ticks": ticks(spec.hearing.patience),
        "smell_range": spec.smell.range,
        "trail_range": spec.smell.trail_range,
        "visibility": stimuli.visibility,
        "footsteps": [stimuli.creep, stimuli.walk, stimuli.run],
        "fight_radius": stimuli.fight,
        "scented": stimuli.scent,
        "memory_ticks": [
            [0, ticks(timers.weak), ticks(timers.strong), ticks(timers.definite)]
            for timers in (memory, memory.allies)
        ],
        "silent": spec.talk.silent,
        "talk_radius": spec.talk.radius,
        "talk_ticks": ticks(spec.talk.cooldown),
        "same_line_ticks": ticks(spec.talk.same_line),
        "any_line_ticks": ticks(spec.talk.any_line),
        "calm_ticks": ticks(spec.alertness.sinks.combat),
        "context": 0 if spec.player else bits("CONTEXT", set(spec.context.actions) - closed),
        "execute_below": spec.health * spec.context.execute_below,
    }


def _threat(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    threat = spec.threat
    return {
        "threat_weights": [getattr(threat.weights, rank) for rank in RANKS],
        "threat_first": [getattr(threat.first, sense) for sense in BaseThreat.model_fields],
        "threat_crowding": threat.crowding,
        "threat_unsure": threat.unsure,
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


def type_tuning(spec: CharacterType, world: WorldSettings, ticks: Ticks) -> dict[str, object]:
    body, speed, rate = spec.body, spec.speed, world.rate
    return {
        "player": spec.player,
        "rank": RANKS.index("player" if spec.player else spec.rank),
        "health": spec.health,
        "radius": body.radius,
        "height": body.height,
        "eye": body.eye,
        "turn_degrees": body.turn_rate / rate,
        "look_degrees": body.look_rate / rate,
        "look_limit_degrees": body.look_limit,
        "speeds": [speed.creep, speed.walk, speed.run],
        "aimed_share": speed.aimed,
        "acceleration": speed.acceleration,
        **_senses(spec, ticks(world.look_interval) / rate, ticks),
        **_threat(spec, ticks),
    }
