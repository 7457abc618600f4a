"""What the C client sends, and how it answers each request, whatever becomes of the connection."""

from itertools import pairwise

import pytest

from ..writing import Writer
from .probing import (
    END,
    OUTGOING,
    POLL,
    SEND,
    each,
    error,
    messages,
    online,
    only_c,
    outcomes,
    receive,
    reconnect,
    result,
    sent,
)  # fmt: skip

pytestmark = only_c
DAMAGE = "damage", 5, 7, 0


def test_the_common_requests_convert_from_the_engines_axes(probe):
    printed = probe([
        *online(Writer(), "axes", "unreal"), ("subscribe", 5, 3000, 10), ("subscribe", 0, 0, 0),
        ("damage", 5, 7.5, 6), ("spawn", "-", 100, 200, 300, 0, -1), OUTGOING,
        *online(Writer(), "axes", "unity"), ("spawn", "Zoë", 1, 2, 3, 30, 4),
        ("place", 5, 1, 2, 3, 300, 4, 5, 6), OUTGOING,
    ])  # fmt: skip
    (near, whole, damage, unowned), (spawn, place) = sent(printed)
    packed = {"op": "subscribe", "encoding": "packed"}
    assert near == packed | {"follow": 5, "radius": 30, "rate": 10, "ref": 1}
    assert whole == packed | {"ref": 2}
    assert damage["command"] == {"do": "damage", "target": 5, "amount": 7.5, "by": 6}
    player = {"do": "spawn", "type": "player", "side": "players"}
    assert unowned["command"] == player | {"at": [1, 2, 3], "heading": 0} and "own" not in unowned
    assert spawn["command"] == player | {"name": "Zoë", "at": [-1, 3, 2], "heading": 120}
    assert spawn["own"] == {"grace": 4}
    moved = {"at": [-1, 3, 2], "heading": 30, "velocity": [-4, 6]}
    assert place["command"] == {"do": "place", "actor": 5, **moved}


def put(key, value):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else (("-", item) for item in value)
        yield "begin_map" if isinstance(value, dict) else "begin_list", key
        for item in items:
            yield from put(*item)
        yield END
    else:
        kinds = {bool: "bool", int: "integer", float: "number", str: "text", type(None): "nil"}
        yield f"put_{kinds[type(value)]}", key, value


def test_any_value_can_be_sent_however_little_the_socket_takes(probe):
    integers = [0, 127, 128, -1, 2**32 - 1, 2**32, 2**63 - 1, -(2**63)]
    data = {
        "n": integers,
        "f": 0.1,
        "t": True,
        "u": False,
        "nil": None,
        "e": {},
        "兵": "é" * 40_000,
    }
    data |= {"long": list(range(16)), "wide": {f"k{n}": [] for n in range(16)}}
    script = [*online(Writer()), ("begin_query", "echo"), *put("data", data), SEND, ("outgoing", 7)]
    assert sent(probe(script)) == [[{"op": "query", "what": "echo", "data": data, "ref": 1}]]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([], "begin one first"),
        ([("begin_command", "move"), ("begin_list", "to")], "no garrison_end"),
        ([("begin_command", "move"), END], "no list or map"),
        ([("begin_command", "move"), ("put_nil", "-")], "needs a key"),
        (
            [("begin_query", "a"), ("begin_list", "b"), ("put_nil", "c"), END],
            "c: a value in a list",
        ),
        ([("begin_command", "set"), ("put_latin1", "name")], "name: is not UTF-8"),
        ([("begin_query", "a"), *[("begin_map", "b")] * 16, *[END] * 16], "16 deep"),
        ([("begin_request", "subscribe"), ("put_text", "encoding", "plain")], "encoding: is set"),
        ([("begin_request", "pause"), ("put_integer", "ref", 3)], "ref: is set"),
        ([("begin_request", "hello")], "hello itself"),
    ],
)
def test_a_badly_written_request_is_explained_and_does_not_spoil_the_next(probe, lines, words):
    printed = probe([*online(Writer()), *lines, SEND, DAMAGE, POLL, OUTGOING])
    assert each(printed, "sent") == [0, 1] and outcomes(printed) == [(0, "invalid")]
    assert words in each(printed, "message")[0]
    assert [one["command"]["do"] for one in sent(printed)[0]] == ["damage"]


def test_a_request_waits_for_the_welcome_and_keys_differ_by_request_and_seed(probe):
    script = [DAMAGE, ("connected",), DAMAGE, OUTGOING, receive(Writer().welcome), OUTGOING]
    printed = probe([("create", 1, "token", "clé"), *script, ("create", 2), *script])
    hello, first, bare_hello, second = (list(messages(one)) for one in each(printed, "outgoing"))
    assert hello == [{"op": "hello", "version": 1, "token": "clé", "carry": "confirm"}]
    assert bare_hello == [{"op": "hello", "version": 1, "carry": "confirm"}]
    assert len({one["key"] for one in first + second}) == 4


def test_a_new_connection_owns_subscribes_and_resends_in_that_order(probe):
    out = Writer()
    printed = probe([
        *online(out), ("spawn", "a", 0, 0, 0, 0, 2), ("spawn", "b", 0, 0, 0, 0, 3),
        ("begin_request", "own"), ("put_text", "actor", "a"), ("put_text", "on_close", "stay"),
        SEND, ("begin_request", "subscribe"), ("put_integer", "since", 0), SEND,
        ("subscribe", 9, 1, 1), DAMAGE, ("begin_request", "load"), ("put_text", "key", "mine"),
        SEND, OUTGOING,
        receive(
            result(1, {"id": 5}), result(2, {"id": 6}), result(3, {"id": 5}),
            out.frame(0, full=True, ref=4, seq=40), error(5, "not_found"),
        ),
        *reconnect(out.welcome | {"seq": 99}), OUTGOING,
        receive(error(-6, "not_found"), result(-5, {"id": 5}), result(6, 1), result(7, 2)),
        receive(error("again", "not_found")), *reconnect(out.welcome), OUTGOING, POLL,
    ])  # fmt: skip
    before, again, last = sent(printed)
    own_a = {"op": "own", "actor": 5, "again": True, "on_close": "stay", "ref": -5}
    own_b = {"op": "own", "actor": 6, "again": True, "grace": 3, "ref": -6}
    subscribe = {"op": "subscribe", "encoding": "packed", "since": 40, "ref": "again"}
    assert again == [own_b, own_a, subscribe, *before[-2:]] and again[-1]["key"] == "mine"
    assert last == [own_a, subscribe]
    assert outcomes(printed)[3:] == [(4, None), (5, "not_found"), (6, 1), (7, 2), (0, "not_found")]
    assert each(printed, "new_world") == [False, False]


def test_another_world_ends_all_that_belonged_to_the_old_one(probe):
    out = Writer()
    printed = probe([
        *online(out), ("spawn", "a", 0, 0, 0, 0, 2), ("subscribe", 0, 0, 0), DAMAGE,
        receive(result(1, {"id": 1}), out.frame(9, entered={1: {}}, full=True, ref=2)), ("drain",),
        *reconnect(out.welcome | {"world": "new"}), OUTGOING, POLL, ("show",),
    ])  # fmt: skip
    assert sent(printed) == [[]] and outcomes(printed) == [(3, "disconnected")]
    assert each(printed, "new_world") == [True] and each(printed, "left") == [1]
    assert printed[-1]["actors"] == []


def test_a_request_that_the_server_cannot_read_fails_and_is_not_resent(probe):
    out = Writer()
    script = [*online(out), DAMAGE, DAMAGE, receive(error(None, "too_large")), ("update", 0)]
    printed = probe([*script, *reconnect(out.welcome), OUTGOING, POLL])
    assert each(printed, "state") == ["waiting"] and outcomes(printed) == [(1, "too_large")]
    assert [one["ref"] for one in sent(printed)[0]] == [2]


@pytest.mark.parametrize("answered", [False, True])
def test_it_gives_up_on_connections_that_never_bring_the_answer(probe, answered):
    out = Writer()
    script = [*online(out), DAMAGE]
    for second in range(0, 50, 10):
        script += [("update", second), ("disconnected",), ("update", second + 5)]
        script += [("connected",), receive(out.welcome, *[result(1, 1)] * answered)]
    printed = probe([*script, POLL])
    assert ("closed" in each(printed, "state")) != answered
    assert dict(outcomes(printed))[1] == (1 if answered else "disconnected")


def test_it_backs_off_and_gives_up_after_30_seconds(probe):
    script = [("create", 1), DAMAGE]
    for step in range(3100):
        script += [("update", step / 100), ("disconnected",)]
    printed = probe([*script, DAMAGE, POLL, ("connected",), ("update", 31)])
    states = each(printed, "state")
    tries = [step / 100 for step, state in enumerate(states) if state == "connect"]
    pauses = [later - earlier for earlier, later in pairwise(tries)]
    for n, pause in enumerate(pauses[:-1]):
        assert pause == pytest.approx(min(0.1 * 2**n, 3), rel=0.35)
    assert tries[-1] == 30 and states[-2:] == ["closed", "greeting"]
    assert outcomes(printed) == [(0, "disconnected"), (1, "disconnected"), (2, "disconnected")]


def test_it_follows_nobody_once_the_followed_actor_has_gone_unless_the_game_has_chosen(probe):
    out, gone = Writer(), receive(error("again", "not_found"))
    printed = probe([
        *online(out), ("subscribe", 5, 30, 0), receive(out.frame(1, full=True, ref=1)),
        *reconnect(out.welcome), gone, gone, OUTGOING,
        ("subscribe", 6, 30, 0), receive(out.frame(2, full=True, ref=2)), ("subscribe", 7, 30, 0),
        *reconnect(out.welcome), gone, OUTGOING, receive(error(3, "not_found")), OUTGOING,
    ])  # fmt: skip
    follows = [[one["follow"] for one in messages] for messages in sent(printed)]
    assert follows == [[5, []], [6, 7], [[]]]


def test_reconnection_can_be_turned_off(probe):
    printed = probe([*online(Writer(), "reconnect_seconds", -1), ("disconnected",), ("update", 0)])
    assert each(printed, "state") == ["closed"]


def test_a_silent_server_is_left_after_10_seconds(probe):
    printed = probe([("create", 1), ("connected",), ("update", 9.9), ("update", 10), POLL])
    assert each(printed, "state") == ["greeting", "waiting"]
    assert outcomes(printed) == [(0, "disconnected")] and "welcome" in printed[-1]["message"]


@pytest.mark.parametrize(
    ("code", "state"),
    [("unauthorized", "closed"), ("unsupported_version", "closed"), ("limit", "waiting")],
)
def test_a_refused_hello_is_tried_again_only_if_that_could_help(probe, code, state):
    printed = probe(
        [("create", 1), ("connected",), receive(error(None, code)), ("update", 0), POLL]
    )
    assert each(printed, "state") == [state] and outcomes(printed) == [(0, code)]


def report(actor, x):
    return "report", actor, x, 0, 0, 0, 0, 0, 0


def places(printed):
    """For each `outgoing`, the actor and x of each row of each report, or else the op."""
    return [
        [[row[:2] for row in one.get("places", ())] or one["op"] for one in messages]
        for messages in sent(printed)
    ]


def test_the_latest_reports_go_in_one_message_before_a_later_request_and_only_once(probe):
    out = Writer()
    printed = probe([
        *online(out), report(5, 1), report(6, 2), report(5, 3), DAMAGE, report(5, 4), OUTGOING,
        report(5, 5), ("disconnected",), report(5, 6), ("connected",), report(5, 7),
        receive(out.welcome), OUTGOING,
        *online(out, "axes", "unity"), ("report", 5, 1, 2, 3, 300, 4, 5, 6), OUTGOING,
    ])  # fmt: skip
    assert places(printed)[:2] == [[[[5, 3], [6, 2]], "command", [[5, 4]]], ["command"]]
    assert sent(printed)[2] == [{"op": "report", "places": [[5, -1, 3, 2, 30, -4, 6]]}]


def test_the_reports_of_many_actors_go_in_messages_that_a_server_takes(probe):
    actors = range(1, 2050)
    (reports,) = places(probe([*online(Writer()), *(report(id, 0) for id in actors), OUTGOING]))
    assert list(map(len, reports)) == [1024, 1024, 1]
    assert [actor for rows in reports for actor, _ in rows] == list(actors)


def test_a_token_that_expires_while_a_new_one_is_on_its_way_does_not_close_the_client(probe):
    script = [*online(Writer(), "token", "old"), ("renew", "new"), OUTGOING]
    script += [receive(error(None, "unauthorized")), ("update", 0), ("connected",), OUTGOING]
    printed = probe(script)
    assert each(printed, "state") == ["waiting"]
    assert [one["token"] for one in messages(printed[-1]["outgoing"])] == ["new"]


def test_reports_do_not_pile_up_behind_a_full_socket(probe):
    frames = [line for x in range(4) for line in (report(5, x), ("offer",))]
    assert places(probe([*online(Writer()), *frames, OUTGOING])) == [[[[5, 0]], [[5, 3]]]]


def test_a_refused_report_answers_no_request_and_says_where_the_actor_is(probe):
    refusal = error("report", "refused") | {"actor": 5, "at": [1.5, 2, 0]}
    printed = probe([*online(Writer()), DAMAGE, receive(refusal, result(1, 7)), POLL])
    assert outcomes(printed) == [(0, "refused"), (1, 7)] and each(printed, "value") == [refusal]


def test_a_client_whose_token_has_expired_starts_again_with_a_new_one(probe):
    script = [*online(Writer(), "token", "old"), receive(error(None, "unauthorized"))]
    printed = probe([*script, ("update", 0), ("renew", "new"), POLL, ("connected",), OUTGOING])
    assert each(printed, "state") == ["closed"]
    assert outcomes(printed) == [(0, "unauthorized"), (1, "disconnected")]
    assert [one["token"] for one in messages(printed[-1]["outgoing"])] == ["new"]


@pytest.mark.parametrize(
    "shape",
    [
        {"kind": "a"},
        {"kind": "a" * 65, "fields": []},
        {"kind": "a", "fields": [{"name": "b", "kind": "point", "scale": 0}]},
        {"kind": "a", "fields": [{"name": "b", "kind": "flag"}] * 129},
    ],
)
def test_a_shape_that_cannot_be_used_is_refused(probe, shape):
    welcome = Writer().welcome | {"shapes": [shape]}
    assert outcomes(probe([("create", 1), ("connected",), receive(welcome), POLL])) == [
        (0, "bad_frame")
    ]
