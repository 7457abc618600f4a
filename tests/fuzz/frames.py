"""What a client sends: it is refused as a broken frame or a bad request, or is carried out."""

import json

from damage import in_bytes, in_data
from pydantic import ValidationError
from watching import Watcher

from garrison.protocol import messages
from garrison.protocol.framing import BrokenFrameError, Decoder, pack, unpack_json, with_length
from garrison.server import CommandError, World

MOST_BYTES, NESTING, MESSAGES = 4096, 16, 100
COMMANDS = [
    {"do": "spawn", "type": "archer", "side": "raiders", "at": [3, 12], "heading": 90},
    {"do": "place", "actor": "sentry", "at": [9, 19], "heading": 3, "velocity": [1, 0]},
    {"do": "move", "actor": "captain", "to": [12, 20], "gait": "run"},
    {"do": "steer", "actor": 1, "heading": 45, "seconds": 1},
    {"do": "set", "actor": 2, "health": 5, "side": "raiders"},
    {"do": "attack", "actor": 3, "target": 2},
    {"do": "damage", "target": 4, "amount": 10, "by": 1},
    {"do": "sound", "class": "footsteps", "at": [20, 20], "radius": 12, "by": 1},
    {"do": "shoot", "actor": 5, "at": [20, 20]},
    {"do": "lure", "at": [20, 20]},
    {"do": "spawn", "type": "player", "side": "raiders", "name": "hero", "at": [4, 20]},
    {"do": "place_all", "places": [["hero", 4.2, 20, 0, 90, 1, 0, "run", "crouch", 5], [1, 9, 19]]},
    {"do": "place_all", "places": [["hero", 4.5, 20.2, 1]], "checked": True, "leeway": 2},
]
SAMPLES = [
    *({"op": "command", "command": command} for command in COMMANDS),
    {"op": "hello", "version": 1, "token": "a-token"},
    {"op": "query", "what": "path", "from": [3, 12], "to": [26, 18]},
    {"op": "query", "what": "traces", "area": [0, 0, 40, 40]},
    {"op": "query", "what": "why", "actor": 1},
    {"op": "subscribe", "area": [0, 0, 30, 30], "rate": 10, "encoding": "packed", "since": 0},
    {"op": "subscribe", "follow": 1, "radius": 30, "encoding": "compact", "budget": 500},
    {"op": "subscribe", "follow": ["sentry", 2], "radius": 9, "fields": ["x"], "events": ["hit"]},
]


def read(rng, message):
    if rng.random() < 0.3:
        text = json.dumps(message).encode()
        return unpack_json(in_bytes(rng, text) if rng.random() < 0.5 else text, NESTING)
    data, decoder = with_length(pack(message)), Decoder(MOST_BYTES, NESTING)
    data = in_bytes(rng, data) if rng.random() < 0.5 else data
    split = rng.randrange(len(data) + 1)
    decoder.feed(data[:split])
    first = decoder.next()
    decoder.feed(data[split:])
    return first or decoder.next()


def run_command(world, message):
    op = message.pop("op", None)
    if not isinstance(op, str) or op not in messages.REQUESTS:
        return
    match request := messages.REQUESTS[op].model_validate(message):
        case messages.Command():
            pack(world.command(request.command))
        case messages.Query():
            pack(world.query({"what": request.what, **request.model_extra}))
        case messages.Subscribe():
            Watcher(world, request).frame()


class Target:
    def __init__(self, folder):
        (folder / "small.toml").write_text('extends = "outpost"\n[limits]\nactors = 64')
        self.saved = World.load(folder / "small.toml").save()

    def attempt(self, rng):
        world, accepted = World.restore(self.saved), 0
        for _ in range(MESSAGES):
            sample = rng.choice(SAMPLES)
            try:
                if message := read(rng, in_data(rng, sample) if rng.random() < 0.8 else sample):
                    run_command(world, message)
                    accepted += 1
            except (BrokenFrameError, ValidationError, CommandError):
                continue
            world.step()
        return accepted
