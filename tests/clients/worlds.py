"""A server with two worlds, for tests in which a player goes between them."""

from contextlib import contextmanager

from garrison.protocol import BlockingClient
from scenes import open_ground, scene_text
from wire import serving

from .tokens import ADMIN, TOKEN, WITH_TOKENS


@contextmanager
def two_worlds(folder):
    """`main` has the friend M. `cave` has the friend C, and the player `hero` at 14, 20."""
    for name, width in ("main", 50), ("cave", 40):
        friend = name[0].upper()
        text = scene_text(friend + open_ground(width, 30)[1:], **{friend: {"side": "players"}})
        (folder / f"{name}.toml").write_text(text)
    with serving(folder / "main.toml", "--scenarios", folder, env=WITH_TOKENS) as server:
        with BlockingClient(server.address, token=ADMIN) as admin:
            admin.create_world("cave", "cave")
        with BlockingClient(server.address, token=TOKEN, world="cave") as game:
            hero = {"type": "player", "side": "players", "name": "hero", "at": [14, 20]}
            game.command({"do": "spawn", **hero})
        yield server
