"""Turns a scenario's numbers into those that C takes: ticks for seconds, and indexes for names."""

from collections.abc import Callable, Iterable, Mapping

from ...config.schema.characters import CharacterType
from ...config.schema.combat import CrowdLimit
from ...config.schema.cover import Cover
from ...config.schema.perception import AllyMemory, Memory
from ...config.schema.scenario import Scenario
from ...config.schema.settings import WorldSettings
from ...config.schema.values import Record
from ...native import enumeration, unit_vector

RANKS = enumeration("RANK")
Ticks = Callable[[float], int]


def whole_looks(scenario: Scenario, seconds: float, ticks: Ticks) -> int:
    """In ticks, rounded to whole looks: the work is done only when the NPC looks."""
    look = ticks(scenario.world.look_interval)
    return look * max(round(ticks(seconds) / look), 1)


def bits(kind: str, names: Iterable[str]) -> int:
    return sum(enumeration(kind)[name] for name in set(names))


def by_enum(kind: str, values: Mapping[str, float]) -> list[float]:
    """A C array, with each value at the index that its name has in a C enumeration."""
    members = enumeration(kind)
    array: list[float] = [0] * (max(members[name] for name in values) + 1)
    for name, value in values.items():
        array[members[name]] = value
    return array


def same_names(record: Record, names: str) -> dict[str, object]:
    """The keys, separated by spaces, that C has under the same name and in the same unit."""
    return {name: getattr(record, name) for name in names.split()}


def half_arc_cosine(degrees: float) -> float:
    """Rounded to hundredths, the precision in which C's arcs are tuned."""
    return round(unit_vector(degrees / 2)[0], 2)


def world_settings(scenario: Scenario, ticks: Ticks) -> dict[str, object]:
    world, movement, senses = scenario.world, scenario.movement, scenario.senses
    combat = scenario.combat
    given: dict[str, CrowdLimit] = {str(rank): limit for rank, limit in combat.crowd.items()}
    limits = {rank: given.get(rank, CrowdLimit()) for rank in RANKS}
    return {
        **same_names(world, "rate near_distance"),
        "look_ticks": ticks(world.look_interval),
        "drop_ticks": ticks(world.corpse_seconds),
        **same_names(
            movement,
            "personal_space squeeze passing_gap look_ahead look_ahead_seconds make_way_range"
            " return_speed place_slack replan_distance replan_share crowd_progress tries"
            " path_budget detour gravity safe_fall fall_damage",
        ),
        "blocked_ticks": ticks(movement.blocked_after),
        "back_off_ticks": ticks(movement.back_off),
        "crowd_patience_ticks": ticks(movement.crowd_patience),
        "report_ticks": ticks(movement.report_seconds),
        "turn_back_ticks": ticks(movement.turn_back) if movement.turn_back else 0,
        "return_ticks": ticks(movement.return_after),
        "double_back_ticks": ticks(movement.double_back) if movement.double_back else 0,
        "blocker_ticks": ticks(movement.remember_blockers),
        "link_spacing_ticks": ticks(movement.link_spacing),
        **same_names(
            senses,
            "wall_muffling door_muffling corner_muffling footstep_speed sound_height body_range"
            " crowd",
        ),
        "exposed_ticks": ticks(senses.exposed_seconds) if senses.exposed_seconds else 0,
        **same_names(senses, "fall_range passing_shot_range origin_share"),
        "origin_degrees": senses.origin_angle,
        "footstep_ticks": whole_looks(scenario, senses.footstep_interval, ticks),
        "friend_ticks": whole_looks(scenario, senses.ally_interval, ticks),
        "body_ticks": whole_looks(scenario, senses.body_interval, ticks),
        "scent_ticks": ticks(senses.trail_seconds),
        "witness_ticks": ticks(senses.witness_seconds),
        "alert_delays": by_enum("ALERT", senses.alert_delays.model_dump()),
        **same_names(
            combat,
            "turns shot_turns turn_range place_margin space_opponents space_allies ring_radius"
            " ring_spacing stand_off near_miss overshoot death_radius quick_damage"
            " game_resolves_players together shared_sight",
        ),
        "turn_ticks": ticks(combat.turn_seconds),
        "settle_ticks": ticks(combat.settle),
        "burst_gap_ticks": ticks(combat.burst_gap),
        "quick_ticks": ticks(combat.quick_seconds),
        "capacities": by_enum("RANK", {rank: limit.capacity for rank, limit in limits.items()}),
        "weights": by_enum("RANK", {rank: limit.weight for rank, limit in limits.items()}),
        **same_names(
            scenario.population, "view_range view_behind view_height spawn_margin leash_return"
        ),
        "view_degrees": scenario.population.view_angle,
    }


def _memory(memory: Memory | AllyMemory, ticks: Ticks) -> list[float]:
    grades = ("weak", "strong", "definite")
    return by_enum("AWARENESS", {grade: ticks(getattr(memory, grade)) for grade in grades})


def _by_gait(record: Record) -> list[float]:
    return by_enum("GAIT", record.model_dump(include={"creep", "walk", "run"}))


def _alertness(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    alertness, pursuit = spec.alertness, spec.pursuit
    return {
        "ally_range": alertness.ally_range,
        "calm_ticks": ticks(alertness.sinks.combat),
        "notice_ticks": ticks(alertness.notice_interval),
        "ally_noise_ticks": ticks(alertness.ally_noise_interval),
        "ally_hurt_ticks": ticks(alertness.ally_hurt_seconds),
        "ally_news_ticks": ticks(alertness.ally_news_seconds),
        "forewarned_ticks": ticks(alertness.forewarned_seconds),
        "grudge_ticks": ticks(alertness.grudge) if alertness.grudge else 0,
        "wary_ticks": ticks(alertness.wary_seconds),
        **same_names(pursuit, "guess_ahead sally"),
        "pursuit_range": pursuit.range,
        "searched_ticks": ticks(pursuit.searched_seconds),
        "recheck_ticks": ticks(pursuit.recheck_out_of_reach),
    }


def _senses(spec: CharacterType, look_interval: float, ticks: Ticks) -> dict[str, object]:
    sight, stimuli, memory = spec.sight, spec.stimuli, spec.memory
    closed = {
        action
        for action, given in (
            ("dominate", spec.follower_side),
            ("mount", spec.rideable and not spec.body.fixed),
        )
        if not given
    }
    return {
        **same_names(
            sight,
            "close_range hidden_range leader_range smoke_range sneaking_range delay near_delay"
            " sneaking_delay running_delay hiding_delay suspect_delay gathering_delay"
            " gathering_allies glimpse_detection glimpse_grace dark_range dark_delay",
        ),
        "observers": 0 if spec.player else bits("OBSERVER", spec.sensors.observers),
        "interpreters": 0 if spec.player else bits("INTERPRETER", spec.sensors.interpreters),
        "sight_range": sight.range,
        "sight_degrees": sight.angle,
        "peripheral_range": sight.effective_peripheral_range,
        "peripheral_degrees": sight.peripheral_angle,
        "vertical_degrees": sight.vertical_angle,
        "look_down_degrees": sight.look_down,
        "recognise_range": sight.range if sight.recognise_range is None else sight.recognise_range,
        "detection_fade": look_interval / max(sight.fade, look_interval),
        "keenness": spec.hearing.keenness,
        "patience_ticks": ticks(spec.hearing.patience),
        "patience_gap_ticks": ticks(spec.hearing.patience_gap),
        "smell_range": spec.smell.range,
        "trail_range": spec.smell.trail_range,
        "visibility": stimuli.visibility,
        "footsteps": _by_gait(stimuli),
        "fight_radius": stimuli.fight,
        "scented": stimuli.scent,
        "enemy_memory_ticks": _memory(memory, ticks),
        "ally_memory_ticks": _memory(memory.allies, ticks),
        "silent": spec.talk.silent,
        "talk_radius": spec.talk.radius,
        "talk_ticks": ticks(spec.talk.cooldown),
        "same_line_ticks": ticks(spec.talk.same_line),
        "any_line_ticks": ticks(spec.talk.any_line),
        "context": 0 if spec.player else bits("CONTEXT", set(spec.context.actions) - closed),
        "execute_below": spec.health * spec.context.execute_below,
    }


def _cover(cover: Cover, ticks: Ticks) -> dict[str, object]:
    return {
        "cover_too_near": cover.too_near,
        "warn_radius": cover.warn_radius,
        "rush": cover.rush,
        "least_duck_ticks": ticks(cover.duck[0]),
        "most_duck_ticks": ticks(cover.duck[1]),
        "least_rise_ticks": ticks(cover.rise[0]),
        "most_rise_ticks": ticks(cover.rise[1]),
        "cover_patience_ticks": ticks(cover.patience),
        "under_fire_ticks": ticks(cover.under_fire) if cover.under_fire else 0,
        "endure_ticks": ticks(cover.endures),
        "shelter_ticks": ticks(cover.shelter),
    }


def _threat(spec: CharacterType, ticks: Ticks) -> dict[str, object]:
    threat = spec.threat
    return {
        "threat_weights": by_enum("RANK", threat.weights.model_dump()),
        "threat_first": by_enum("SENSE", threat.first.model_dump()),
        "threat_crowding": threat.crowding,
        "threat_unsure": threat.unsure,
        "threat_damage": threat.damage,
        "threat_distance": threat.distance,
        "threat_range": threat.range,
        "threat_allies": threat.allies_near,
        "threat_opponents": threat.opponents_near,
        "threat_most_near": threat.most_near,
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
        "rank": RANKS["player" if spec.player else spec.rank],
        "health": spec.health,
        "radius": body.radius,
        "height": body.height,
        "eye": body.eye,
        "fixed": body.fixed,
        "stops_at_doors": not body.opens_doors,
        "posture_heights": by_enum(
            "POSTURE", {"stand": 1, "crouch": body.crouch, "prone": body.prone}
        ),
        "posture_speeds": by_enum(
            "POSTURE", {"stand": 1, "crouch": speed.crouched, "prone": speed.prone}
        ),
        "turn_degrees": body.turn_rate / rate,
        "look_degrees": body.look_rate / rate,
        "look_limit_degrees": body.look_limit,
        "speeds": _by_gait(speed),
        "aimed_share": speed.aimed,
        **same_names(
            speed,
            "acceleration braking follow_hurry follow_run_beyond formation_hurry"
            " formation_run_beyond ascent",
        ),
        **_senses(spec, ticks(world.look_interval) / rate, ticks),
        **_alertness(spec, ticks),
        **_threat(spec, ticks),
        **_cover(spec.cover, ticks),
    }
