"""Summons: whether one can be met, where its NPCs appear, and whom they follow."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ...components.population import Request
from ...native import Point, same_floor, separation, unit_vector, xyz
from ..bands import Bands
from ..core import Actor, CommandError, Game, Is
from ..inventory import Inventories
from ..lifecycle.placement import is_near_on_foot
from .channels import Channels

# How many directions round the summoner are tried for a place to appear.
DIRECTIONS = 12


class Summons:
    """The part of the spawn manager that is about summons."""

    def __init__(
        self, game: Game, channels: Channels, inventories: Inventories, bands: Bands
    ) -> None:
        self.game = game
        self._channels = channels
        self._inventories = inventories
        self._bands = bands

    def resolve(self, request: Request, room: int) -> Request:
        """Fills in a request from its entry of [summons]. Raises CommandError if it cannot be
        met."""
        summon_spec = self.game.scenario.summons[request.summon or ""]
        summoner = self.game.actors.get(request.leader)
        area = self._channels.alarm_area(None, request.at)
        side = summon_spec.side or (summoner.side if summoner else None)
        if not self.game.census.enabled:
            raise CommandError("the spawn manager is disabled", "refused")
        if request.count > room:
            raise CommandError(f"count: the budget has room for only {max(room, 0)} more", "limit")
        if request.channel:
            options = self._channels.candidates(request.channel, area)
            if not options:
                raise CommandError("channel: gives no template now", "refused")
            if not (
                side
                or self.game.scenario.channels[request.channel].side
                or all(option.side for option in options)
            ):
                raise CommandError("channel: has no side, and there is no summoner", "refused")
        off_screen = summon_spec.off_screen or request.off_screen
        at = self._find_entrance(request, summon_spec.node_tag, summon_spec.distance, off_screen)
        if at is None:
            where = f"node tagged {summon_spec.node_tag}" if summon_spec.node_tag else "open ground"
            raise CommandError(
                f"there is no {where} to appear at{' off screen' * off_screen}", "refused"
            )
        return replace(
            request, at=at, side=side, area=area, removal=summon_spec.removal, off_screen=off_screen
        )

    def _find_entrance(
        self, request: Request, tag: str | None, distance: float, off_screen: bool
    ) -> Point | None:
        """The tagged node that is nearest on foot, or a point `distance` metres away."""
        game, start = self.game, self.game.places.beside(request.at, *request.at)
        radius = 0.3 * game.scenario.map.cell

        def is_usable(at: Point) -> bool:
            return (
                game.core.navigation.reaches(*xyz(start), *xyz(at), radius, 0)
                and game.places.is_open(at)
                and not (off_screen and game.core.population.on_screen(*xyz(at), 1))
            )

        if tag:
            nodes = (node.at for node in game.places.tagged.get(tag, ()))
            places = sorted(nodes, key=partial(separation, start))
            return self._nearest_on_foot(start, filter(is_usable, places), radius)
        x, y = start
        directions = (unit_vector(360 * turn / DIRECTIONS) for turn in range(DIRECTIONS))
        beside = partial(game.places.beside, start)
        places = [beside(x + way[0] * distance, y + way[1] * distance) for way in directions]
        # The summoner's own floor comes first.
        places.sort(key=lambda at: not same_floor(at, start))
        usable = filter(is_usable, [*places, beside(x, y)])
        if near := next((at for at in usable if is_near_on_foot(game, start, at, radius)), None):
            return near
        # A place that is out of view is often round a corner.
        return self._nearest_on_foot(start, filter(is_usable, places), radius)

    def _nearest_on_foot(
        self, start: Point, places: Iterator[Point], radius: float
    ) -> Point | None:
        """`places` come in the order of their straight distance from `start`."""
        best, least = None, math.inf
        for at in places:
            if separation(start, at) >= least:
                break
            walk = self.game.core.navigation.path_length(start, at, radius, 0)
            if walk is not None and walk < least:
                best, least = at, walk
        return best

    def arrived(self, request: Request, npc: Actor) -> None:
        """Equips a summoned NPC, and adds it to its leader's band or makes it the next leader."""
        game = npc.game
        summon_spec = npc.game.scenario.summons[request.summon or ""]
        leader = game.actors.get(request.leader)
        self._inventories.equip(npc, (), summon_spec.items)
        if summon_spec.tags:
            npc.inventory.tags += summon_spec.tags
        npc.set_condition(Is.WANTS_MOUNT, summon_spec.finds_mount)
        head = leader and (game.actors.get(leader.band.leader) or leader)
        has_room = leader and self._bands.size(leader) < summon_spec.band_size
        if not (head and head.alive and has_room and game.sides.allied(head.side, npc.side)):
            request.leader = npc.handle
            request.leader_summoned = True
        elif summon_spec.band:
            self._bands.join(npc, head, summon_spec.band)
