"""A world that is built for an edited scenario, and then takes over a running one's state.

It ends up as a restore of that world's snapshot would, in a small part of the time. Every system
is built anew, so none can keep a number from the old scenario.
"""

import msgpack

from ...config import Scenario
from ...config.pacing import pause_point
from ...systems.core import Game
from . import snapshot
from .drawn import present_grid
from .refitting import Refit
from .renumbering import idle_sides_forgotten, numberings, renumber_tables, translators
from .twins import Twins
from .world import World


class Successor:
    """Building one needs only the old world's scenario and cells, so that world may go on ticking
    at each pause point. If it `borrows`, only one of the two worlds may ever run again.

    Raises SnapshotError.
    """

    def __init__(self, old: World, scenario: Scenario, borrows: bool) -> None:
        self._old, self._grid, self.scenario = old, present_grid(old._game), scenario
        with snapshot.as_snapshot_errors():
            self._world = World(scenario, self._grid, old._audit is not None)
        self._refit = Refit(old._game, self._world._game)
        with self._world._entered():
            self._twins = Twins(old, self._world._game, borrows)
        self._world._game.core.make_room_for(old._game.core, pause_point)

    def can_follow(self, world: World) -> bool:
        """Not once the game has changed a cell, since the systems were built on the old ones."""
        return world is self._old and present_grid(world._game) == self._grid

    def take_over(self) -> World:
        """Call it once, and never in a paced job: the old world must stand still. If it borrows,
        nothing may read the old world afterwards, unless this raises or `give_back` is called."""
        world = self._world
        world._drawn = self._old._drawn
        try:
            with snapshot.as_snapshot_errors():
                world._go_on_from(self._fill)
            with world._entered():
                self._refit.apply(self._twins)
        except BaseException:
            self.give_back()
            raise
        return world

    def give_back(self) -> None:
        """Leaves the old world as it was. The new one must not have run, and now never may."""
        self._refit.undo()

    def _fill(self, game: Game) -> None:
        old = self._old._game
        saved = numberings(old)
        saved["side"] = idle_sides_forgotten(game, old)
        by_kind = translators(game, saved)
        game.core.copy_rows(old.core)
        renumber_tables(game.tables, by_kind)
        game.tables.finish_unpacking()
        game.tick = old.tick
        self._twins.catch_up()
        events = msgpack.unpackb(snapshot.waiting_events(old), strict_map_key=False)
        snapshot.resume_events(game, events, old.events.last_seq, old.events.seq_offset)
        game.guard.switch_all_on()
