"""Reading scenario files, and what is said about wrong ones."""

import json
import tomllib

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from garrison.config.loading.toml_lines import key_lines
from garrison.server import ScenarioError, World
from scenes import load_text, toml_value

BASE = """\
[map]
rows = [
  "#####",
  "#...#",
  "#####",
]

[[actors]]
name = "sentry"
type = "soldier"
side = "watch"
at = [1.5, 1.5]
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.toml").write_text(text, encoding="utf-8")
    return folder / f"{next(iter(files))}.toml"


def faults_of(path):
    with pytest.raises(ScenarioError) as caught:
        World.load(path)
    return [str(fault).replace(f"{path.parent}/", "") for fault in caught.value.faults]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("name =", "nmae =", '9: actors[0].nmae: unknown key (did you mean "name"?)'),
        (
            '"soldier"',
            '"soldeir"',
            '10: actors[0].type: unknown type "soldeir" (did you mean "soldier"?)',
        ),
        (
            "[1.5, 1.5]",
            "[0.5, 1.5]",
            "12: actors[0].at: [0.5, 1.5] is in a wall (the nearest open ground is [1.5, 1.5])",
        ),
        ("[1.5, 1.5]", "[9, 1.5]", "12: actors[0].at: [9, 1.5] is off the map (x runs from 0 to 5"),
        ("[1.5, 1.5]", "[nan, 1.5]", "12: actors[0].at: x and y must be finite"),
        ("[1.5, 1.5]", "[true, 1.5]", "12: actors[0].at: should be two numbers"),
        ('side = "watch"\n', "", "8: actors[0].side: is required"),
        ('"#...#"', '"#..#"', "4: map.rows[1]: ragged row: it has 4 cells, and should have 5"),
        ('"#...#"', '"#.?.#"', '4: map.rows[1]: unknown glyph "?" in column 2'),
        ("[map]", "[map]\ncell = '1'", '2: map.cell: should be a number, not "1"'),
        ("[map]", "[map]\nheights = [[0], [0], [0]]", "2: map.heights[0]: ragged row"),
        ("[map]", "[map]\nfile = 'a.map'", "2: map.file: give one of rows, file and size"),
        (
            "[map]",
            "limits.map_side = 4\n[map]",
            "3: map.rows: 5 by 3 cells is past limits.map_side (4)",
        ),
        ("[map]", "extend = 'outpost'\n[map]", '1: extend: unknown key (did you mean "extends"?)'),
        (
            "[map]",
            "extends = 'outpots'\n[map]",
            '1: extends: "outpots": no such file or shipped scenario (did you mean "outpost"?)',
        ),
        ('"watch"', '"watch', "11: is not valid TOML"),
    ],
)
def test_a_wrong_value_is_named_with_its_line(tmp_path, old, new, fault):
    assert faults_of(write(tmp_path, a=BASE.replace(old, new)))[0].startswith(f"a.toml:{fault}")


GUARD = '[types.guard]\nextends = "soldier"\n'


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        (
            GUARD + "sigth = { range = 3 }",
            '15: types.guard.sigth: unknown key (did you mean "sight"?)',
        ),
        (
            GUARD + "sight = { rnage = 3 }",
            '15: types.guard.sight.rnage: unknown key (did you mean "range"?)',
        ),
        (GUARD + "health = inf", "15: types.guard.health: should be a finite number"),
        (
            GUARD + 'rank = "grnt"',
            '15: types.guard.rank: unknown value "grnt" (did you mean "grunt"?)',
        ),
        (
            GUARD + 'weapon = "bwo"',
            '15: types.guard.weapon: unknown weapon "bwo" (did you mean "bow"?)',
        ),
        (
            GUARD + 'weapon = "maul"',
            "15: types.guard.weapon: a grunt cannot use it",
        ),
        (GUARD + 'weapon = { ranks = ["giant"] }', "15: types.guard.weapon: a grunt cannot use it"),
        (GUARD + 'sidearm = "maul"', "15: types.guard.sidearm: a grunt cannot use it"),
        (GUARD + 'tree = "fihgter"', '15: types.guard.tree: unknown tree "fihgter"'),
        (
            GUARD + "services = { call = {} }",
            '15: types.guard.services.call: unknown service "call"',
        ),
        ("[types.guard]\nhealth = 5", "13: types.guard: has no tree"),
        (
            '[types.a]\nextends = "b"\n[types.b]\nextends = "a"',
            "16: types.b.extends: a cycle of extends: a -> b -> a",
        ),
        (
            '[trees.t]\nentries = [{ step = "idel" }]',
            '14: trees.t.entries[0].step: unknown step "idel" (did you mean "idle"?)',
        ),
        (
            '[trees.t]\nentries = [{ step = "idle", needs = ["rouse"] }]',
            "14: trees.t.entries[0].needs[0]: unknown condition",
        ),
        ("[steps.flee]\nsave = 3", '14: steps.flee.save: unknown key (did you mean "safe"?)'),
        (
            'patrol = "z"\n[map.areas.z]\nrect = [20, 20, 30, 30]',
            "13: actors[0].patrol: that area is off the map",
        ),
        ('leader = "sentry"', "13: actors[0].leader: a band cannot lead itself"),
        ('route = ["wel"]', '13: actors[0].route[0]: unknown node "wel"'),
        ("count = 50", "13: actors[0].count: there is room for only"),
        (
            '[[script]]\ntime = 1\ndo = "mvoe"',
            '15: script[0].do: unknown command "mvoe" (did you mean "move"?)',
        ),
        (
            '[[script]]\ntime = 1\ndo = "remove"\nactor = "sentyr"',
            '16: script[0].actor: unknown actor "sentyr" (did you mean "sentry"?)',
        ),
        ('[[script]]\ndo = "remove"\nactor = "sentry"', "13: script[0]: give either time or event"),
        (
            '[sides.a]\nallied = ["b"]\nneutral = ["b"]',
            "15: sides.a.neutral[0]: a and b cannot be both",
        ),
        (
            GUARD + "health = 0\n[map.areas.a]\nrect = [1, 1, 2, 2]\n"
            '[map.exits.a]\nworld = "town"\nat = "gate"\ntypes = ["guard"]',
            "15: types.guard.health: should be greater than",
        ),
        ("[variables]\nkeys = [1]", "14: variables.keys: should be true or false, a number"),
        ("[map.doors.gate]\nat = [0.5, 0.5]", "13: map.doors.gate: is in a wall"),
    ],
)
def test_a_wrong_addition_is_named_with_its_line(tmp_path, more, fault):
    (found,) = faults_of(write(tmp_path, a=BASE + more))
    assert found.startswith(f"a.toml:{fault}")


def test_every_fault_is_reported_at_once(tmp_path):
    text = (
        BASE.replace("[1.5, 1.5]", "[0.5, 0.5]\nhaeding = 3")
        + GUARD
        + "health = true\n[world]\nrtae = 3"
    )
    assert [fault.split(":")[1] for fault in faults_of(write(tmp_path, a=text))] == [
        "12",
        "13",
        "16",
        "18",
    ]


def test_a_fault_is_traced_to_the_file_that_has_it(tmp_path):
    path = write(
        tmp_path,
        top='extends = "base.toml"\n[types.guard]\nhealth = 7',
        base=BASE + GUARD + "x = 1",
    )
    assert faults_of(path)[0].startswith("base.toml:15: types.guard.x: unknown key")


def test_a_cycle_of_extends_and_too_long_a_chain(tmp_path):
    path = write(tmp_path, a='extends = "b.toml"', b='extends = "a.toml"')
    assert "b.toml:1: extends: a cycle of extends: a.toml -> b.toml -> a.toml" in faults_of(path)[0]
    chain = {f"n{n}": f'extends = "n{n + 1}.toml"' for n in range(20)}
    assert (
        "deeper than limits.extends_depth (16)" in faults_of(write(tmp_path, **chain, n20=BASE))[0]
    )


def test_tables_merge_and_lists_replace(tmp_path):
    base = BASE + GUARD + "health = 7\nsight = { range = 5, angle = 30 }"
    top = """
        extends = ["base.toml", "more"]
        actors = [{ type = "guard", side = "watch", at = [2.5, 1.5] }]
        types.guard.sight.range = 9
    """
    world = World.load(write(tmp_path, top=top, base=base, more="types.soldier.speed.run = 2"))
    (actor,) = world.actors()
    guard = world._game.scenario.types["guard"]
    assert (actor["name"], actor["health"]) == (None, 7)
    assert (guard.sight.range, guard.sight.angle, guard.speed.run, guard.speed.walk) == (
        9,
        30,
        2,
        1.5,
    )


def test_naming_a_part_starts_from_it_afresh():
    world = load_text(BASE + GUARD + 'weapon = { extends = "bow", damage = 3 }\ntree = "archer"')
    weapon = world._game.scenario.types["guard"].weapon
    assert (weapon.kind, weapon.damage, weapon.reach) == ("ranged", 3, 18)


def test_a_new_map_replaces_all_that_was_on_the_old():
    ground = load_text('extends = "outpost"\n' + BASE).query({"what": "map"})
    assert (ground["width"], ground["nodes"], ground["links"]) == (5, {}, {})


@pytest.mark.parametrize(
    "more",
    [
        'map.floors = [{ height = 3, rows = [".........", ".........", "         "] }]',
        "map.lights.lamp.at = [8.5, 1.5]",
        "map.obstacles.crate = { at = [8.5, 1.5], size = [1, 1, 1] }",
        'map.areas.gate.rect = [8, 0, 9, 3]\nmap.exits.gate = { world = "town", at = "gate" }',
    ],
)
def test_a_new_map_has_no_floor_lamp_obstacle_or_exit_of_the_old(tmp_path, more):
    old, kept = f"map.size = [9, 3]\n{more}", 'extends = "old"'
    new = World.load(write(tmp_path, new=f"{kept}\n{BASE}", old=old, kept=kept))

    def has_more(world):
        ground = world._game.scenario.map
        return bool(world._game.has_floors or ground.lights or ground.obstacles or ground.exits)

    assert has_more(World.load(tmp_path / "kept.toml")) and not has_more(new)


@pytest.mark.parametrize("encode", [
    lambda text: b"\xef\xbb\xbf" + text.encode(),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-16"),
])  # fmt: skip
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encode):
    text = BASE.replace("sentry", "Wächter 兵")
    (tmp_path / "größe.toml").write_bytes(encode(text))
    world = World.load(tmp_path / "größe.toml")
    assert world.actor("Wächter 兵") and world.digest() == load_text(text).digest()


@pytest.mark.parametrize("npcs", [1, 7, 1001])
def test_npcs_resizes_counts_and_map_together(npcs):
    world = World.load("skirmish", npcs=npcs)
    ground = world.query({"what": "map"})
    assert len(world.actors()) == npcs
    assert ground["width"] * ground["height"] == pytest.approx(100 * npcs, rel=0.05)


def test_a_scenario_that_does_not_say_how_it_scales_is_not_resized():
    with pytest.raises(ScenarioError, match="scale: is needed by --npcs"):
        World.load("outpost", npcs=5)


def test_lines_are_found_through_every_form_of_toml():
    text = '''# a = [
"a.b" = """x = 1
]"""
c . 'd' = [ [1, 2], # ]
  { e = 1979-05-27 07:32:00, f = "\\"}" } ]
[[g]]
[[g.h]]
[[g]]
[g.i]
j = 1
'''
    assert tomllib.loads(text)
    lines = key_lines(text)
    wanted = {
        ("a.b",): 2,
        ("c", "d", 0, 1): 4,
        ("c", "d", 1, "f"): 5,
        ("g", 0, "h", 0): 7,
        ("g", 1, "i", "j"): 10,
    }
    assert {key: lines[key] for key in wanted} == wanted


RICH = {
    "world": {"rate": 30},
    "map": {
        "rows": ["..+..", "....."],
        "cell": 1.0,
        "origin": [0, 0],
        "heights": [[0] * 5] * 2,
        "legend": {"x": {"cost": 2}},
        "links": {"l": {"kind": "jump", "start": [0.5, 0.5], "end": [4.5, 0.5], "types": ["g"]}},
        "nodes": {"n": {"at": [0.5, 1.5], "tags": ["lookout"]}},
        "areas": {"a": {"rect": [0, 0, 5, 2]}},
        "doors": {"d": {"at": [3.5, 0.5], "size": [1, 1]}},
    },
    "parts": {"sight": {"s": {"extends": "human", "range": 3}}},
    "trees": {
        "t": {"extends": "fighter", "add": [{"step": "idle", "name": "i", "before": "idle"}]}
    },
    "types": {"g": {"extends": "soldier", "tree": "t", "sight": "s", "body": {"radius": 0.3}}},
    "sides": {"w": {"allied": ["v"]}},
    "actors": [{"name": "a", "type": "g", "side": "w", "at": "n", "route": [[1, 1], {"at": "n"}]}],
    "script": [{"time": 0, "do": "move", "actor": "a", "to": [4.5, 1.5]}],
}


def keys_of(value, key=()):
    items = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    return [found for part, item in items for found in [(*key, part), *keys_of(item, (*key, part))]]


ODD = st.sampled_from(
    [0, -1, 1e300, 10**30, 0.001, True, "", "g", "é" * 99, [], [[]], [0, 0], {}, {"extends": 1}]
)


@settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.sampled_from(keys_of(RICH)), ODD)
def test_any_one_wrong_value_either_runs_or_is_explained(key, value):
    table = holder = json.loads(json.dumps(RICH))
    for part in key[:-1]:
        holder = holder[part]
    holder[key[-1]] = value
    try:
        world = load_text(
            "\n".join(f"{name} = {toml_value(table[name])}" for name in table), audit=True
        )
    except ScenarioError as error:
        assert all(fault.line and fault.key for fault in error.faults)
    else:
        world.step(5)
        assert World.restore(world.save()).digest() == world.digest()


def test_a_file_with_no_map_is_the_one_that_is_named(tmp_path):
    assert faults_of(write(tmp_path, empty="")) == [
        "empty.toml:1: map: give one of rows, file and size"
    ]


def test_a_table_that_was_valid_does_not_let_an_equal_one_of_another_type_pass():
    text = "map.size = [4, 4]\ntypes.soldier.health = {}"
    assert load_text(text.format(1)).query({"what": "types"})["soldier"]["health"] == 1
    for _ in range(2):
        with pytest.raises(ScenarioError, match=r"scene\.toml:2: types\.soldier\.health"):
            load_text(text.format("true"))


def test_a_sim_event_moves_with_the_other_places_when_the_map_shrinks():
    text = """
        scale.grows = ["actors", "map", "places"]
        map.size = [100, 100]
        actors = [{ type = "soldier", side = "watch", at = [20, 20], count = 16 }]
        [sim_events.duel]
        at = [90, 80]
        participants = [
          { party = "subject", type = "soldier" },
          { party = "other", type = "soldier" },
        ]
    """
    assert load_text(text, npcs=4)._game.scenario.sim_events["duel"].at == (45, 40)


@pytest.mark.parametrize("grows", ['"actors"', '"actors", "packs"'])
def test_npcs_counts_the_mounts_and_packs_that_do_not_grow(grows):
    text = f"""
        scale.grows = [{grows}]
        map.size = [100, 100]
        actors = [
          {{ type = "soldier", side = "watch", at = [10, 10], mount = "horse" }},
          {{ type = "soldier", side = "watch", within = "map", count = 5 }},
        ]
        packs = [{{ creatures = ["gnawer", "gnawer", "gnawer"], side = "crypt", at = [50, 50] }}]
    """
    assert len(load_text(text, npcs=20).actors()) == 20


def test_npcs_leaves_no_army_at_its_full_size():
    for npcs in range(6, 10):
        assert npcs <= len(World.load("field-battle", npcs=npcs).actors()) <= npcs + 1


def test_npcs_goes_to_the_packs_if_only_they_grow():
    text = """
        scale.grows = ["packs"]
        map.size = [100, 100]
        actors = [{ type = "soldier", side = "watch", within = "map", count = 10 }]
        packs = [{ creatures = ["gnawer", "gnawer"], side = "crypt", within = "map", count = 2 }]
    """
    assert len(load_text(text, npcs=50).actors()) == 50
    with pytest.raises(ScenarioError, match="--npcs 9: 10 NPCs do not grow"):
        load_text(text, npcs=9)


def test_npcs_that_would_leave_nobody_is_refused():
    text = """
        scale.grows = ["actors"]
        map.size = [100, 100]
        actors = [{ type = "soldier", side = "watch", within = "map", count = 5, mount = "horse" }]
    """
    assert len(load_text(text, npcs=2).actors()) == 2
    with pytest.raises(ScenarioError, match="--npcs 1: that is too few"):
        load_text(text, npcs=1)
