"""Summons: whether one can be met, where its NPCs appear, and whom they follow."""

from dataclasses import replace

from ...components.population import Request
from ...native import Point, unit_vector
from ..bands import Bands
from ..core import Actor, CommandError, Game, Is
from ..inventory import Inventories
from .channels import Channels

# How many are tried, round the summoner.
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

    def completed(self, request: Request, room: int) -> Request:
        """With all that its summon data says. Raises the reason if it cannot be met."""
        data = self.game.scenario.summons[request.summon or ""]
        summoner, area = (
            self.game.actors.get(request.leader),
            self._channels.alarm_area(None, request.at),
        )
        side = data.side or (summoner.side if summoner else None)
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
        off_screen = data.off_screen or request.off_screen
        at = self._entrance(request, data.node_tag, data.distance, off_screen)
        if at is None:
            where = f"node tagged {data.node_tag}" if data.node_tag else "open ground"
            raise CommandError(
                f"there is no {where} to appear at{' off screen' * off_screen}", "refused"
            )
        return replace(
            request, at=at, side=side, area=area, removal=data.removal, off_screen=off_screen
        )

    def _entrance(
        self, request: Request, tag: str | None, distance: float, off_screen: bool
    ) -> Point | None:
        x, y = request.at
        if tag:
            nodes = self.game.places.tagged.get(tag, ())
            places = sorted(
                (node.at for node in nodes), key=lambda at: (at[0] - x) ** 2 + (at[1] - y) ** 2
            )
        else:
            ways = (unit_vector(360 * turn / DIRECTIONS) for turn in range(DIRECTIONS))
            places = [(x + way[0] * distance, y + way[1] * distance) for way in ways] + [(x, y)]
        for at in places:
            if (
                self.game.core.navigation.reaches(x, y, *at, 0.3 * self.game.scenario.map.cell, 0)
                and self.game.places.is_open(at)
                and not (off_screen and self.game.core.population.on_screen(*at, 1))
            ):
                return at
        return None

    def arrived(self, request: Request, npc: Actor) -> None:
        game, data = npc.game, npc.game.scenario.summons[request.summon or ""]
        leader = game.actors.get(request.leader)
        self._inventories.equip(npc, (), data.items)
        if data.tags:
            npc.inventory.tags += data.tags
        npc.set_condition(Is.WANTS_MOUNT, data.finds_mount)
        head = leader and (game.actors.get(leader.band.leader) or leader)
        has_room = leader and self._bands.size(leader) < data.band_size
        if not (head and head.alive and has_room and game.sides.allied(head.side, npc.side)):
            request.leader, request.leader_summoned = npc.handle, True
        elif data.band:
            self._bands.join(npc, head, data.band)
