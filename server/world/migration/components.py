"""Turns the parts of a version 1 or 2 state into version 3's entities and components.

Those versions had six components for every actor, and a key of its own for each other part.
"""

from array import array
from collections.abc import Iterator
from typing import Any

Row = dict[str, Any]
# By the name of each component.
Entity = dict[str, Row]
ACTOR_PARTS = ("planner", "tracker", "alertness", "services", "band", "job")
SET_HISTORY = (
    "last_run_id", "switched", "used", "ended_at", "starts", "next_scenario", "overrides",
    "lull_until",
)  # fmt: skip
CENSUS = (
    "enabled", "budget", "living", "requested", "going", "cleared", "captains", "difficulty",
    "locks", "setbacks",
)  # fmt: skip


def _column(state: Row, name: str) -> list[int]:
    column = state["tables"]["columns"][name]
    return array(column["format"], column["values"]).tolist()


def _only(row: Row, *names: str) -> Row:
    return {name: row[name] for name in names}


def _disturbance(old: Row | None) -> Row | None:
    if old is None:
        return None
    detail = old.pop("detail") or 0
    lure = detail if old["cause"] in ("lure", "bait") else 0
    return old | {"lure": lure, "seconds": detail if old["cause"] == "distraction" else 0.0}


def _source(old: list[Any] | None, state: Row) -> Row | None:
    match old:
        case ["spawner", row]:
            return {"$": "spawner", "row": row}
        case ["set", run]:
            return {"$": "set", "run": run}
        case ["sim_event", number, place]:
            name = list(state["scenario"]["sim_events"])[number]
            return {"$": "sim_event", "name": name, "place": place}
    return {"$": "summon"} if old else None


def _order(old: Row | None) -> Row | None:
    if old is None or "heading" in old:
        return old and {"$": "steer"} | old
    return {"$": "move", "target": old.pop("actor", 0)} | old


def _task(old: Row) -> Row | None:
    if "muster" in old:
        return {"$": "muster", "at": old["muster"]}
    kind = "use_node" if "node" in old else "guide" if "player" in old else None
    return {"$": kind} | old if kind else None


def _actor(old: Entity, kind: Row, in_band: bool, state: Row) -> Entity:
    tracker, alertness, job, calls = old["tracker"], old["alertness"], old["job"], old["services"]
    # One field served for three, and a condition said which was meant.
    ward = tracker.pop("ward")
    tracker |= dict.fromkeys(("guarded_ally", "taunted_body", "wanted_drop"), ward)
    tracker["defends_against"], tracker["buddy_target"] = map(tracker.pop, ("avenges", "bidden"))
    if pending := tracker["pending"]:
        tracker["pending"] = {name: _disturbance(one) for name, one in pending.items()}
    task, news = job["task"] or {}, alertness.pop("to_report")
    del job["died_at"]
    job["report"] = news and {"console": news["detail"], "news": _disturbance(news)}
    job["order"], job["task"] = _order(job.pop("errand")), _task(task)
    job["source"] = _source(job["source"], state)
    entity = {"planner": old["planner"], "target_tracker": tracker, "job": job}
    if not kind["player"]:
        entity["alertness"] = alertness | {"disturbance": _disturbance(alertness["disturbance"])}
        if kind["services"]:
            call = {"about": calls["called_about"], "again_at": calls["calls_again_at"]}
            entity["service_set"] = {"help_call": call if call["about"] else None}
    if in_band:
        entity["band"] = {"formation": old["band"].pop("type")} | old["band"]
    if "finder" in task:
        entity["body_claim"] = task
    return entity


def _actors(state: Row) -> Iterator[tuple[int, Entity]]:
    """Each with its slot, oldest first."""
    handles, bands = _column(state, "identities.handle"), _column(state, "labels.band")
    types, parts = _column(state, "identities.type"), state["components"]
    names = {number: name for name, number in state["numberings"]["type"].items()}
    inventories = dict(state.pop("kits"))
    present = enumerate(slot for slot, handle in enumerate(handles) if handle)
    for number, slot in sorted(present, key=lambda pair: handles[pair[1]]):
        old = {
            part: {field: values[number] for field, values in parts[part].items()}
            for part in ACTOR_PARTS
        }
        entity = _actor(old, state["scenario"]["types"][names[types[slot]]], bands[slot] > 0, state)
        yield slot, entity | ({"inventory": inventories[slot]} if slot in inventories else {})


def _broadcasts(old: list[Row]) -> list[Row]:
    return [call | {"left": list(map(int, call["left"]))} for call in old]


def _world(state: Row) -> Entity:
    agenda, census, systems = state["agenda"], state["census"], state["systems"]
    sounds = systems.get("senses", {"calls": [], "promised": 0.0})
    owners, bearers = systems.get("battle_nodes", ({}, {}))
    queue = [one | {"source": _source(one["source"], state)} for one in census["queue"]]
    return {
        "random_streams": {"states": agenda["streams"]},
        "environment": {"weather": agenda["weather"]} | _only(census, "first_hour", "variables"),
        "census": _only(census, *CENSUS) | {"queue": queue},
        "set_history": _only(census, *SET_HISTORY),
        "sim_event_history": _only(census, "rests_until", "levels_won", "completions"),
        "script_progress": {
            "done": agenda["script_done"],
            "cued": agenda["cued"],
            "spent": agenda["cues_spent"],
        },
        "corpses": {"oldest_first": agenda["corpses"]},
        "respawns": {"soonest_first": agenda["replacements"]},
        "band_ids": {"last": agenda["last_band_id"]},
        "buff_timers": {"ends": agenda["buff_ends"]},
        "attractions": _only(agenda, "lures", "last_lure_id")
        | {"distractions": _broadcasts(systems.get("lures", []))},
        "sounds": {"broadcasts": _broadcasts(sounds["calls"]), "promised": sounds["promised"]},
        "think_stagger": {"until": systems.get("plan_tree", 0)},
        "waking_brands": {"players": dict(systems.get("buddies", ()))},
        "pack_ids": {"last": systems.get("packs", {}).get("last_id", 0)},
        "drafts": {"waiting": systems.get("group_sync", {}).get("drafts", [])},
        "late_armies": {"entries": systems.get("armies", ([], []))[1]},
        "battle_node_claims": {"owners": owners, "bearers": bearers},
    }


def _places(state: Row) -> Iterator[Entity]:
    holders, consoles, nodes = state["node_holders"], state["consoles"], state["scenario"]["map"]
    for name in holders | consoles:
        console = consoles.get(name, nodes["nodes"][name]["state"])
        yield {"node": {"name": name, "state": console, "holder": holders.get(name, 0)}}
    for name, (changed_at, news) in state["alarms"].items():
        yield {"area": {"name": name, "changed_at": changed_at, "news": news}}


def _others(state: Row) -> Iterator[Entity]:
    census, systems = state["census"], state["systems"]
    for roster in state["bands"]:
        lost = {"lost_member": {"band": roster["id"]}} if roster.pop("shaken") else {}
        yield {"roster": roster} | lost
    yield from ({"set_run": run | {"id": number}} for number, run in census["runs"].items())
    yield from ({"sim_event_run": run | {"name": name}} for name, run in census["contests"].items())
    yield from ({"pack": pack} for pack in systems.get("packs", {}).get("packs", ()))
    yield from ({"siege": siege} for siege in systems.get("siege_works", ()))
    # In version 1 these had no `deserted_at`.
    battles = systems.get("armies", ([], []))[0]
    yield from ({"battle": {"deserted_at": None} | battle} for battle in battles)
    groups = systems.get("group_sync", {"armies": [], "units": []})
    # In version 1 an army's number was its place.
    numbers = groups.get("numbers", range(len(groups["armies"])))
    for number, army in zip(numbers, groups["armies"], strict=True):
        yield {"army": army | {"number": number}}
    for unit in groups["units"]:
        task = unit["task"]
        yield {"unit": unit | {"task": task and {"action": task.pop("do")} | task}}


def make_entities(state: Row) -> None:
    entities: list[tuple[int | None, Entity]] = [
        (None, entity) for entity in (_world(state), *_places(state), *_others(state))
    ]
    entities += _actors(state)
    components: dict[str, Row] = {}
    for number, (_, entity) in enumerate(entities):
        for name, row in entity.items():
            columns = components.setdefault(name, {"entities": [], "values": {}})
            columns["entities"].append(number)
            for field, value in row.items():
                columns["values"].setdefault(field, []).append(value)
    for part in ("agenda", "census", "systems", "bands", "node_holders", "consoles", "alarms"):
        del state[part]
    steps = state.pop("plugin_steps")
    state["needs"] = {"step": steps} if steps else {}
    state["slots"] = [slot for slot, _ in entities]
    state["components"], state["plugin_components"] = components, {}
