"""Carries out a script of the conformance suite with the Python client. See ../DRIVERS.md."""

import json
import statistics
import sys
import time
from pathlib import Path

from garrison.protocol import Axes, BlockingClient, LocalServer, Mirror, ServerError
from garrison.protocol.incoming import Incoming

UNANSWERED = "open", "bytes", "draw", "bench", "axes", "world", "show", "report"
WAITS = "wait", "moves", "problem", "settle"


def say(**line):
    print(json.dumps(line), flush=True)


class Driver:
    mirror = incoming = client = server = None
    choice, moved, problems = (), 0, ()

    def deliver(self, now=None):
        for kind, item in self.mirror.due(now):
            say(**{kind: item if kind == "event" else item["id"]})

    def show(self, now=None):
        mirror = self.mirror
        actors, things = (
            [record | {"pose": mirror.pose(record, now)} for record in records.values()]
            for records in (mirror.actors, mirror.things)
        )
        say(tick=mirror.tick, drawn=mirror.drawn_tick(now), actors=actors, things=things)

    def open(self):
        self.mirror, self.seconds = Mirror(), []
        self.incoming = Incoming(self.mirror)
        self.mirror.due()
        say(opened=True)

    def bytes(self, now, digits):
        data, start = bytes.fromhex(digits), time.perf_counter()
        try:
            if self.incoming:
                self.incoming.feed(data)
                while self.incoming.next(float(now)):
                    pass
        except ServerError as error:
            self.incoming = None
            say(error=error.code, message=error.message)
        self.seconds.append(time.perf_counter() - start)

    def draw(self, now):
        if self.incoming:
            self.deliver(float(now))
            self.show(float(now))

    def bench(self):
        say(median_ms=1000 * statistics.median(self.seconds[30:]), frames=len(self.seconds[30:]))

    def axes(self, name, *numbers):
        axes, (*point, heading) = Axes(name), map(float, numbers)
        point, yaw = axes.to_engine(point), axes.yaw(heading)
        say(point=point, yaw=yaw, back=axes.from_engine(point), heading=axes.heading(yaw))

    def wait(self, seconds, done=lambda: False):
        deadline = time.monotonic() + float(seconds)
        while time.monotonic() < deadline and not done():
            try:
                self.client.poll(0.01)
            except (ServerError, OSError) as error:
                self.problems += (getattr(error, "code", "disconnected"),)
                say(problem=self.problems[-1], message=str(error))
                time.sleep(0.01)
            for move in self.client.moves():
                self.moved += 1
                say(moved=move[:2], ids=list(move.ids.items()))
            self.deliver()

    def moves(self, count):
        self.wait(20, lambda: self.moved >= int(count))

    def problem(self, code):
        self.wait(20, lambda: code in self.problems)

    def settle(self):
        old = self.mirror.tick
        self.wait(20, lambda: self.mirror.tick != old)
        new = self.mirror.tick
        self.wait(20, lambda: self.mirror.drawn_tick() > new)
        self.deliver()

    def world(self, name, stay=None):
        self.choice = name, stay == "stay"

    def connect(self, port, patience, token=None):
        seconds = float(patience)
        self.client = BlockingClient(port, seconds, token, seconds, None, *self.choice)
        self.client.timeout, self.mirror = 30, self.client.mirror
        return self.client.welcome["rate"]

    def start(self, *command):
        self.server = LocalServer(*command)
        return self.connect(self.server.address, 10)

    def stop(self):
        self.client.close()
        if self.server:
            self.server.stop()

    def spawn(self, name, x, y, grace):
        player = {"type": "player", "side": "players", "name": name, "at": [float(x), float(y)]}
        return self.client.command({"do": "spawn", **player}, own={"grace": float(grace)})["id"]

    def subscribe(self, name, rate):
        encoding = "compact" if "shapes" in self.client.welcome else "packed"
        self.client.subscribe(follow=name, radius=100, rate=float(rate), encoding=encoding)

    def follow(self, id):
        self.client.subscribe(follow=int(id), radius=100, area=[0, 0, 1, 1], encoding="compact")

    def transfer(self, name, world, *at):
        at = list(map(float, at))
        self.client.command({"do": "transfer", "actor": name, "world": world, "at": at})

    def worlds(self):
        return [one["name"] for one in self.client.worlds()]

    def create(self, name, scenario):
        self.client.create_world(name, scenario)

    def destroy(self, name):
        self.client.destroy_world(name, force=True)

    def report(self, name, *at):
        self.client.report([name, *map(float, at)])

    def renew(self, token):
        self.client.renew(token)

    def place(self, name, *at):
        self.client.command({"do": "place", "actor": name, "at": list(map(float, at))})

    def damage(self, name, amount):
        self.client.command({"do": "damage", "target": name, "amount": float(amount)})

    def health(self, name):
        return self.client.query("actor", actor=name)["health"]

    def step(self, ticks):
        self.client.step(int(ticks))

    def save(self, slot):
        self.client.save(slot)

    def load(self, slot):
        self.client.load(slot)


def main():
    driver = Driver()
    for line in Path(sys.argv[-1]).read_text("utf-8").splitlines():
        verb, *words = line.split("\t")
        if verb in UNANSWERED + WAITS:
            getattr(driver, verb)(*words)
            continue
        try:
            result = getattr(driver, verb)(*words)
            say(result=True if result is None else result)
        except (ServerError, OSError) as error:
            say(error=getattr(error, "code", "disconnected"), message=str(error) or repr(error))
    say(done=True)


main()
