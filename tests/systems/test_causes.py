"""The causes that `why` gives."""

import pytest
from battles import army, field, group
from guards import TOUGH, sound
from pins import restored

from garrison.config import shipped_scenarios
from garrison.native import enumeration
from garrison.server import World
from garrison.server.world.reloading import reloaded
from garrison.systems.planner.cause_words import WORDS
from garrison.systems.targeting.selects import SELECTS
from scenes import SMALLER, Scene, open_ground, scene

# L sees the player. S hears L, and faces away.
LOOKOUT = """
    ..............
    S.....L......p
    ..............
"""
AWAY = {"heading": 180}
LONG = "world.history = 100\n"


def lookout(toml="", **more):
    return scene(LOOKOUT, LONG + toml + TOUGH, **{"S": AWAY, "L": {"heading": 0}} | more)


def alone(toml="", **more):
    return scene("S" + "." * 40 + "#p", LONG + toml + TOUGH, **{"S": AWAY} | more)


def causes(world, who):
    return [row["cause"] for row in world.why(who)["history"] if row["cause"]]


def texts(world, who):
    return [cause["text"] for cause in causes(world, who)]


def first(world, who, text, seconds=10):
    world.run_until(lambda: text in texts(world, who), seconds)
    return next(cause for cause in causes(world, who) if cause["text"] == text)


def told_by(world, who, about):
    return next(fact["told_by"] for fact in world.why(who)["facts"] if fact["name"] == about)


def test_a_call_for_help_leads_on_to_the_caller_who_saw_the_enemy():
    world = lookout()
    cause = first(world, "S", "told of p by L")
    assert cause == {
        "kind": "told",
        "text": "told of p by L",
        "actor": world.id("L"),
        "tick": world.events("called_for_help", "L")[0]["tick"],
        "about": world.id("p"),
        "at": [13.5, 1.5],
    }
    assert (told_by(world, "S", "p"), told_by(world, "L", "p")) == (world.id("L"), None)
    assert world.why("S")["cause"]["text"] == "told of p by L"

    again = lookout()
    again.step(cause["tick"])
    seen = again.why("L")["cause"]
    assert (seen["kind"], seen["text"], seen["actor"]) == ("saw", "saw p", world.id("p"))
    assert seen["tick"] <= cause["tick"]


def test_the_teller_is_not_blamed_for_what_happens_later_in_the_fight():
    world = lookout()
    first(world, "S", "told of p by L")
    world.run(15)
    world.do("damage", target="S", amount=1, by="p", effect="knockdown")
    world.run(6)
    assert texts(world, "S").count("told of p by L") == 1
    assert "was hit by p" in texts(world, "S")


def test_routine_transitions_and_a_job_have_no_cause():
    world = alone(S={"route": [[3.5, 0.5], [0.5, 0.5]]})
    world.run(5)
    assert world.why("S")["history"]
    assert (causes(world, "S"), world.why("S")["cause"]) == ([], None)


@pytest.mark.parametrize(
    ("kind", "text"), [("gunfire", "heard gunfire"), ("interesting", "heard a noise")]
)
def test_a_sound_is_named_with_its_place(kind, text):
    world = alone()
    world.run(1)
    sound(world, kind, [10.5, 0.5])
    cause = first(world, "S", text)
    assert (cause["kind"], cause["actor"], cause["at"]) == ("heard", None, [10.5, 0.5])
    assert world.why("S")["cause"] == cause


def test_an_ally_that_is_seen_to_be_disturbed_is_named():
    world = scene("S.....L" + "." * 20, LONG, S={"heading": 0}, L={"heading": 0})
    world.run(1)
    sound(world, "danger", [20.5, 0.5], radius=15)
    assert first(world, "S", "saw L disturbed")["actor"] == world.id("L")


def test_a_body_keeps_its_name_after_it_has_been_removed():
    world = scene("S" + "." * 24 + "B", LONG, S=AWAY)
    body = world.id("B")
    world.do("damage", target="B", amount=1e6)
    world.run(2)
    world.do("move", actor="S", to=[20.5, 0.5])
    first(world, "S", "saw the body of B", seconds=30)
    world.do("remove", actor="B")
    assert first(world, "S", "saw the body of B")["about"] == body
    assert "saw the body of B" in texts(Scene(World.restore(world.save())), "S")


def test_an_actor_with_no_name_is_given_by_its_type_and_then_by_its_id():
    world = scene("S.......", LONG + TOUGH, S={"heading": 0})
    world.do("spawn", type="player", side="players", at=[6.5, 0.5])
    first(world, "S", "saw player #2")
    world.run(3)
    world.do("remove", actor=2)
    world.run(3)
    assert {"saw #2", "#2 left the world"} <= set(texts(world, "S"))


def test_a_death_is_the_cause_for_the_dead_and_for_its_attackers():
    world = lookout()
    first(world, "S", "told of p by L")
    world.do("damage", target="L", amount=1e6, by="p")
    world.run(1)
    assert world.why("L")["cause"]["text"] == "was hit by p"
    world.do("damage", target="p", amount=1e6)
    cause = first(world, "S", "p died")
    assert (cause["kind"], cause["tick"]) == ("died", world.events("died", "p")[0]["tick"])


def test_an_enemy_that_gets_out_of_sight_is_lost():
    world = scene("S.......p#" + "." * 30, LONG + TOUGH, S={"heading": 0})
    world.run(1.5)
    world.do("place", actor="p", at=[38.5, 0.5])
    assert first(world, "S", "lost sight of p", seconds=20)["kind"] == "lost"


@pytest.mark.parametrize(
    ("command", "kind", "text"),
    [
        ({"do": "move", "to": [5.5, 0.5]}, "order", "ordered to move"),
        ({"do": "attack", "target": "p"}, "order", "ordered to attack p"),
        ({"do": "animate", "action": "wave", "seconds": 2}, "order", "ordered to play an action"),
        ({"do": "present"}, "order", "ordered into a scripted scene"),
        ({"do": "suspend"}, "order", "ordered to stop"),
        ({"do": "make_aware", "target": "p"}, "told", "told of p by a command"),
        (
            {"do": "make_aware", "target": "p", "awareness": "weak"},
            "told",
            "told of p by a command",
        ),
    ],
)
def test_a_command_is_the_cause_of_what_it_starts(command, kind, text):
    world = alone()
    world.run(1)
    world.command(command | {"actor": "S"})
    assert first(world, "S", text)["kind"] == kind
    assert world.why("S")["cause"]["text"] == text


def test_an_alarm_is_the_cause_even_for_one_who_knew_as_much():
    world = World.load("keep")
    alarm = next(event for _ in range(200) for event in world.step(15) if event["kind"] == "alarm")
    world.step(45)
    cause = world.why(alarm["actor"])["cause"]
    assert (cause["kind"], cause["actor"], cause["tick"]) == (
        "alarm",
        alarm["actor"],
        alarm["tick"],
    )


def test_an_alarm_names_who_raised_it_and_where():
    ground = {
        "areas": {"yard": {"rect": [0, 0, 40, 3], "alarm": {"side": "watch"}}},
        "nodes": {"bell": {"at": [30.5, 1.5], "tags": ["alarm_console"]}},
    }
    rows = "." * 43 + "\nS" + "." * 28 + "L" + "." * 10 + "#.p\n" + "." * 43
    world = scene(rows, LONG + TOUGH, ground=ground, S=AWAY, L=AWAY)
    world.do("use_console", actor="L", console="bell")
    cause = first(world, "S", "alarm raised by L in yard")
    assert (cause["kind"], cause["actor"]) == ("alarm", world.id("L"))
    assert cause["tick"] == world.events("alarm")[0]["tick"]
    assert "ordered to raise the alarm" in texts(world, "L")


def test_the_witness_of_an_attack_by_a_neutral_names_both():
    toml = LONG + "sides.players.neutral = ['watch']\n"
    world = scene("S...V.p", toml + TOUGH, S={"heading": 0})
    world.run(1)
    world.do("damage", target="V", amount=1, by="p")
    world.run(3)
    assert world.why("S")["cause"]["text"] == "witnessed p attack V"
    assert told_by(world, "S", "p") is None


def test_broken_morale_is_a_cause():
    world = lookout()
    world.run(3)
    world.do("morale", actor="L", add=-1)
    world.run(3)
    assert "morale" in [cause["kind"] for cause in causes(world, "L")]


GATED = """
    types.soldier.tree = "own"
    [trees.own]
    entries = [{}]
"""
WAVE = '{ name = "wave", step = "idle", when = "data.happy" }, { step = "idle" }'


@pytest.mark.parametrize(
    "entries",
    [WAVE, f'{{ step = "sequence", entries = [{{ step = "priority", entries = [{WAVE}] }}] }}'],
)
def test_a_gate_that_opens_or_shuts_is_named(entries):
    world = scene("S..", LONG + GATED.format(entries))
    world.run(1)
    world.do("set", actor="S", data={"happy": True})
    assert first(world, "S", "data.happy holds")["kind"] == "condition"
    world.do("set", actor="S", data={"happy": False})
    world.run(1)
    assert texts(world, "S")[-1].startswith("needs data.happy")


def test_a_figure_in_the_ranks_follows_the_order_of_its_group():
    world = field(army("red", group(count=4, at=[20, 20])))
    world.run(1)
    world.do("group_move", group=1, to=[60, 20])
    ordered_at = world.tick
    world.run(1)
    cause = world.why(1)["cause"]
    assert (cause["kind"], cause["tick"]) == ("order", ordered_at)
    assert cause["text"].startswith("group 1 ordered to move")


def test_a_short_history_keeps_each_cause_with_its_transition():
    worlds = [lookout(), scene(LOOKOUT, "world.history = 2\n" + TOUGH, S=AWAY, L={"heading": 0})]
    for _ in range(40):
        long, short = (world.run(0.3) or world.why("L")["history"] for world in worlds)
        assert short == long[-2:]


def test_a_point_on_a_floor_keeps_its_height():
    world = scene(open_ground(12, 1), LONG, floors={3: "S..........."})
    world.run(1)
    sound(world, "danger", [8.5, 0.5, 3])
    cause = first(world, "S", "heard something dangerous")
    assert cause["at"] == [8.5, 0.5, 3]
    assert World.restore(world.save()).why("S") == world.why("S")


def test_every_way_to_learn_and_every_disturbance_has_words():
    ours = [select for name, select in SELECTS.items() if name not in SELECTS.plugins]
    keys = {*enumeration("LEARNT"), *(cause for select in ours for cause in select.stimuli)}
    assert keys - WORDS.keys() == {"unknown"}


@pytest.mark.parametrize("scenario", ["brawl", "stealth", "field-battle"])
def test_a_snapshot_from_before_causes_opens_with_none(scenario):
    world = restored(scenario)
    for actor in world.actors()[:40]:
        why = world.why(actor["id"])
        assert why["cause"] is None
        assert not any(row["cause"] for row in why["history"])
        assert not any(fact["told_by"] for fact in why["facts"])


def check_cause(world, own_id, cause, latest, known):
    assert cause.keys() == {"kind", "text", "actor", "tick", "about", "at"}
    assert cause["text"] and "{" not in cause["text"]
    assert 0 <= cause["tick"] <= latest
    assert {cause["actor"], cause["about"]} <= known | {None}
    if cause["kind"] in ("told", "saw", "heard", "smelt"):
        assert cause["actor"] != own_id
    if cause["kind"] == "died" and cause["text"].endswith("died"):
        deaths = [event for event in world.events("died") if event["actor"] == cause["about"]]
        assert cause["tick"] in [event["tick"] for event in deaths]
    if cause["text"].startswith("was hit by"):
        hits = (event for event in world.events("hit") if event["target"] == own_id)
        assert (cause["actor"], cause["tick"]) in [(hit["actor"], hit["tick"]) for hit in hits]


@pytest.mark.parametrize("scenario", shipped_scenarios())
def test_every_preemption_in_a_shipped_scenario_has_a_plausible_cause(scenario):
    world = Scene(World.load(scenario, 3, npcs=SMALLER.get(scenario)))
    known = {actor["id"] for actor in world.actors()}
    for _ in range(4):
        world.run(5)
        known |= {event["actor"] for event in world.events("spawned")}
        whys = {actor["id"]: world.why(actor["id"]) for actor in world.actors()[:50]}
        for id_, why in whys.items():
            if why["cause"]:
                check_cause(world, id_, why["cause"], world.tick, known)
            for row in why["history"]:
                assert row["cause"] or not row["reason"].startswith("gave way"), row
                if row["cause"]:
                    check_cause(world, id_, row["cause"], row["tick"], known)
                    if row["cause"]["kind"] == "told" and row["to"] in ("attack", "circle_target"):
                        assert row["tick"] - row["cause"]["tick"] <= 3 * world.rate
    copy = World.restore(world.save())
    assert {id_: copy.why(id_) for id_ in whys} == whys
    assert copy.digest() == world.digest()


def test_a_reload_keeps_the_causes():
    world = lookout()
    first(world, "S", "told of p by L")
    edited = lookout("types.soldier.health = 500\n")
    after = reloaded(world.world, edited.world._game.scenario)
    assert after.why("S")["history"] == world.why("S")["history"]
