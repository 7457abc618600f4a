"""Checks the job that an NPC spawns with, and the `data` of types and actors."""

from collections.abc import Collection, Iterator

from ..loading.faults import Key, ValidationIssue
from ..schema.data import as_json, too_long
from ..schema.jobs import SpawnOptions
from ..schema.scenario import Scenario
from .combat import check_names

JOBS = ("route", "patrol", "schedule", "wander", "leader", "work", "confinement")


def check_job(
    scenario: Scenario, actor: SpawnOptions, key: Key, areas: Collection[str]
) -> Iterator[ValidationIssue]:
    for index, shift in enumerate(actor.schedule):
        yield from check_names("area", [shift.patrol], areas, (*key, "schedule", index, "patrol"))
    jobs = [job for job in JOBS if getattr(actor, job, None)]
    character = scenario.types.get(getattr(actor, "type", None) or "")
    if jobs and character and character.player:
        yield (*key, jobs[0]), "a player does only what it is told (use [[script]])"
    elif jobs and character and character.body.fixed:
        yield (*key, jobs[0]), "its type has body.fixed, so it cannot go anywhere"
    elif len(jobs) > 1:
        yield (*key, jobs[1]), f"cannot go with {jobs[0]} (give one job)"


def check_data(scenario: Scenario) -> Iterator[ValidationIssue]:
    most = scenario.limits.data_bytes
    for name, character in scenario.types.items():
        if (size := len(as_json(character.data))) > most:
            yield ("types", name, "data"), too_long(size, most)
    for key, options in scenario.spawn_options():
        kind = scenario.types.get(getattr(options, "type", None) or "")
        if (
            options.data
            and (size := len(as_json((kind.data if kind else {}) | options.data))) > most
        ):
            yield (*key, "data"), too_long(size, most)
