"""A long answer comes in small pieces, and shows the world as it was at the first."""

import gc
import struct

import msgpack
import pytest

from garrison.native.navigation import PathBody
from garrison.server import World
from garrison.server.world.queries import packed_answer
from garrison.systems.core import QUERIES, CommandError
from scenes import SMALLER, load_text

HILLS = """
map.size = [700, 500]
map.blocks = { count = 900, size = 8, glyph = "h" }
map.patches = [{ rect = [600, 20, 602, 500], glyph = "h" }]
map.legend.h.height = 2.0
map.doors.gate.at = [0.5, 0.5]
actors = [{ type = "soldier", side = "a", within = "map", count = 1500, wander = 9 }]
"""
# So many patches of rough ground that the search for FAR is a long one.
THICKET = HILLS.replace(
    'count = 900, size = 8, glyph = "h"', 'count = 60000, size = 1, glyph = "~"'
)
FAR = {"what": "path", "from": [3, 3], "to": [690, 380]}
EDITS = [
    {"do": "set_cells", "rect": [300, 0, 310, 480], "glyph": "#"},
    {"do": "set_cells", "rect": [0, 100, 700, 300], "glyph": "~", "height": 0.3},
    {"do": "door", "door": "gate", "state": "locked"},
    {"do": "remove", "actor": 700},
]


def whole(pieces):
    return msgpack.unpackb(b"".join(pieces))


@pytest.mark.parametrize("name", ["realm", "siege", "dungeon", "stealth"])
def test_every_list_shows_the_world_of_its_first_piece(name):
    world = World.load(name, npcs=SMALLER.get(name))
    world.step(60)
    needing_more = ("actor", "why", "knows", "path", "line", "position", "find")
    asked = [{"what": what} for what in QUERIES if what not in needing_more]
    asked.append({"what": "find", "text": "e", "limit": 100})
    npc = next(one["id"] for one in world.actors() if one["alive"])
    asked.append({"what": "position", "actor": npc, "query": "retreat", "explain": True})
    wanted = [world.query(query) for query in asked]
    begun = [(next(rest), rest) for rest in (packed_answer(world, query) for query in asked)]
    world.command({"do": "remove", "actor": world.actors()[-1]["id"]})
    world.step(60)
    assert [whole([first, *rest]) for first, rest in begun] == wanted


@pytest.mark.parametrize(
    "query", [{"what": "map"}, {"what": "actors"}, FAR], ids=lambda q: q["what"]
)
def test_a_long_answer_is_cut_small_and_outlasts_changes_to_the_map(query):
    world = load_text(THICKET if query is FAR else HILLS)
    before, rest = world.query(query), packed_answer(world, query)
    pieces = [next(rest)]
    for edit in EDITS:
        world.command(edit)
        world.step()
    after, fresh = world.query(query), whole(packed_answer(world, query))
    pieces += rest
    assert len(pieces) > (20 if query is FAR else 3)
    assert max(map(len, pieces)) < 600_000
    assert whole(pieces) == before != after == fresh


def test_a_map_that_gains_heights_has_none_for_one_who_asked_before():
    world = load_text("map.size = [400, 400]")
    rest = packed_answer(world, {"what": "map"})
    first = next(rest)
    world.command({"do": "set_cells", "rect": [0, 0, 1, 1], "height": 1.0})
    assert world.query({"what": "map"})["heights"][399] == [0] * 400
    assert whole([first, *rest])["heights"] is None


def test_heights_are_rounded_to_the_millimetre():
    heights = [0.0005, 0.0625, -0.1875, 1.2345, 7.1, 7.1, 0.0]
    world = load_text(f"map = {{ rows = ['.......'], heights = [{heights}] }}")
    stored = struct.unpack("7f", struct.pack("7f", *heights))
    assert world.query({"what": "map"})["heights"] == [[round(one, 3) for one in stored]]


@pytest.mark.parametrize("kind", [None, "giant"])
@pytest.mark.parametrize("glyph", ["h", "#", "~"])
def test_a_way_found_in_pieces_is_the_way_found_at_once(glyph, kind):
    world = load_text(HILLS.replace('"h" }', f'"{glyph}" }}').replace("1500", "1"))
    asked = [FAR | {"to": to, "type": kind} for to in ([690, 380], [9, 490], [5, 5], [-9, 200])]
    begun = [(next(rest), rest) for rest in (packed_answer(world, query) for query in asked)]
    assert [whole([first, *rest]) for first, rest in begun] == list(map(world.query, asked))


def test_a_search_among_hills_with_no_rough_ground_outlasts_an_edit():
    world = load_text(HILLS.replace("count = 900, size = 8", "count = 60000, size = 1"))
    sliced = world._game.core.navigation.sliced_path((3, 3), (690, 380), PathBody(0.3))
    length = world.query(FAR)["grid_length"]
    world.command(EDITS[0])
    assert sliced.in_progress
    while sliced.in_progress:
        sliced.advance()
    assert sliced.path().grid_length == length


def test_a_search_may_outlive_its_world():
    world = load_text(THICKET)
    sliced = world._game.core.navigation.sliced_path((3, 3), (690, 380), PathBody(0.3))
    length = world.query(FAR)["grid_length"]
    del world
    gc.collect()
    assert sliced.in_progress
    while sliced.in_progress:
        sliced.advance()
    assert sliced.path().grid_length == length


def test_actors_come_by_id_though_slots_are_used_again():
    world = load_text(HILLS)
    world.command({"do": "remove", "actor": 5})
    world.command({"do": "spawn", "type": "soldier", "side": "a", "at": [3, 3]})
    everyone = world.actors()
    assert [one["id"] for one in everyone] == sorted(one["id"] for one in everyone)
    inside = [one for one in everyone if one["x"] <= 200 and one["y"] <= 100]
    assert world.query({"what": "actors", "area": [0, 0, 200, 100]}) == inside


def test_a_refusal_comes_at_the_first_piece():
    with pytest.raises(CommandError, match="unknown node"):
        next(packed_answer(load_text("map.size = [9, 9]"), FAR | {"to": "nowhere"}))
