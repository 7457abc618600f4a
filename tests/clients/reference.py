"""What docs/clients.md says that a client draws, worked out slowly from whole copies of frames."""

import copy
import math

import pytest

from garrison.protocol.compact import CompactUnpacker

POSE = "x", "y", "z", "heading", "look"
ACTOR_FIELDS = (
    "id", "name", "type", "side", "x", "y", "z", "heading", "health", "alive", "action",
    "action_tick", "action_seconds", "target", "context", "data", "teleports",
)  # fmt: skip
SHOWN = {"actors": ACTOR_FIELDS, "things": ("id", "kind", "x", "y")}


class Reference:
    def __init__(self):
        self.states, self.waiting = [], []

    def receive(self, message, now):
        if message["op"] == "welcome":
            self.rate, self.unpacker = message["rate"], CompactUnpacker(message)
            if "moved" in message and self.states:
                gone = [{"left": id} for id in self.states[-1]["actors"]]
                lines = [*(line for _, line in self.waiting), *gone]
                self.states, self.waiting = [], [(-math.inf, line) for line in lines]
        elif message["op"] == "frame":
            self._apply(self.unpacker.expand(copy.deepcopy(message)), now)

    def _apply(self, frame, now):
        old = self.states[-1] if self.states else {"tick": -math.inf, "actors": {}, "things": {}}
        tick, span = frame["tick"], frame["tick"] - old["tick"]
        new, replaced = {"tick": tick}, set()
        for table, changes in (("actors", frame), ("things", frame["things"])):
            records = new[table] = {} if frame["full"] else dict(old[table])
            for gone in changes["left"]:
                del records[gone]
            records |= {record["id"]: record for record in changes["entered"]}
            records |= {one["id"]: records[one["id"]] | one for one in changes["changed"]}
        for id in new["actors"].keys() & old["actors"].keys():
            if new["actors"][id].get("type") != old["actors"][id].get("type"):
                replaced.add(id)
        for id, _actor in new["actors"].items():
            if id in replaced or id not in old["actors"]:
                self.waiting += [(old["tick"], {"left": id})] * (id in replaced)
                self.waiting.append((old["tick"], {"entered": id}))
        self.waiting += [(min(one["tick"], tick), {"event": one}) for one in frame["events"]]
        self.waiting += [(tick, {"left": id}) for id in old["actors"] if id not in new["actors"]]

        if (frame["full"] and frame.get("ref") is None) or not 0 <= span <= 2 * self.rate:
            self.states, self.start, self.interval = [new], tick, None
            self.waiting = [(-math.inf, line) for _, line in self.waiting]
            return
        for state in self.states:
            state["actors"] = {id: one for id, one in state["actors"].items() if id not in replaced}
        if span == 0:
            self.states[-1] = new
            return
        self.start = max(self.drawn(now), self.states[-2:][0]["tick"])
        nominal = interval = span / self.rate
        if self.interval:
            interval = self.interval
            interval += (min(now - self.arrived, 2 * interval + 0.01) - interval) / 4
        self.interval, self.arrived = min(max(interval, 0.001), max(nominal, 0.3)), now
        self.states.append(new)

    def drawn(self, now):
        share = (now - self.arrived) / (1.5 * self.interval) if self.interval else 1
        latest = self.states[-1]["tick"]
        return latest if share >= 1 else self.start + (latest - self.start) * share

    def _pose(self, table, id, drawn):
        seen = []
        for state in reversed(self.states):
            if id not in state[table]:
                break
            seen.insert(0, (state["tick"], state[table][id]))
        first, start = ([seen[0]] + [one for one in seen if one[0] <= drawn])[-1]
        last, end = next((one for one in seen if one[0] > max(drawn, first)), (first, start))
        a, b = ([record.get(key, 0) for key in POSE] for record in (start, end))
        moved = sum(abs(b[axis] - a[axis]) for axis in range(3))
        jumped = start.get("teleports") != end.get("teleports")
        if drawn <= first or last == first or jumped or moved > 80 * (last - first) / self.rate:
            return a
        share = (drawn - first) / (last - first)
        turns = [(b[angle] - a[angle] + 180) % 360 - 180 for angle in (3, 4)]
        # Half a turn may go either way round.
        angles = [None if t == -180 else h + t * share for h, t in zip(a[3:], turns, strict=True)]
        return [a[axis] + (b[axis] - a[axis]) * share for axis in range(3)] + angles

    def draw(self, now):
        """The lines that a driver should print."""
        if not self.states:
            return [{"tick": 0, "drawn": 0, "actors": [], "things": []}]
        drawn, lines, latest = self.drawn(now), [], self.states[-1]
        while self.waiting and self.waiting[0][0] <= drawn:
            lines.append(self.waiting.pop(0)[1])
        posed = {
            table: [
                one | {"pose": self._pose(table, id, drawn)} for id, one in latest[table].items()
            ]
            for table in SHOWN
        }
        return [*lines, {"tick": latest["tick"], "drawn": drawn, **posed}]


def _alike(got, wanted):
    """Clients may keep numbers in 32 bits."""
    if isinstance(wanted, dict):
        same_keys = isinstance(got, dict) and got.keys() == wanted.keys()
        return same_keys and all(_alike(got[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(got, list) and len(got) == len(wanted) and all(map(_alike, got, wanted))
    if type(wanted) in (int, float):
        return type(got) in (int, float) and math.isclose(got, wanted, abs_tol=2e-3, rel_tol=2e-7)
    return got == wanted and type(got) is type(wanted)


def _assert_state(got, wanted):
    where = f"tick {wanted['tick']}, drawn {wanted['drawn']}"
    assert (got["tick"], got["drawn"]) == pytest.approx((wanted["tick"], wanted["drawn"]), abs=2e-3)
    for table, fields in SHOWN.items():
        records = {record["id"]: record for record in got[table]}
        assert sorted(one["id"] for one in got[table]) == sorted(one["id"] for one in wanted[table])
        for truth in wanted[table]:
            record = records[truth["id"]]
            for field in truth.keys() & fields:
                assert _alike(record[field], truth[field]), (where, field, record, truth[field])
            assert _alike(record["pose"][:3], truth["pose"][:3]), (where, record, truth["pose"])
            for angle, true in zip(record["pose"][3:], truth["pose"][3:], strict=True):
                off = 0 if true is None else abs((angle - true + 180) % 360 - 180)
                assert 0 <= angle <= 360 and off < 0.01, (where, record, truth["pose"])


def _in_a_fixed_order(lines):
    """Actors that leave together may leave in any order."""
    ordered, run = [], []
    for line in [*lines, None]:
        if line and "left" in line:
            run.append(line)
        else:
            ordered += [*sorted(run, key=lambda one: one["left"]), line]
            run = []
    return ordered[:-1]


def assert_drawn(printed, expected):
    for got, wanted in zip(*map(_in_a_fixed_order, (printed, expected)), strict=False):
        if "drawn" in wanted and "drawn" in got:
            _assert_state(got, wanted)
        else:
            assert _alike(got, wanted), f"printed {str(got)[:600]}, not {str(wanted)[:600]}"
    assert len(printed) == len(expected)
