"""Summons: whether one can be met, where its NPCs appear, and whom they follow."""

from dataclasses import replace
from functools import partial

from ...components.population import Request
from ...native import Point, same_floor, unit_vector, walk_estimate, xyz
from ..bands import Bands
from ..core import Actor, CommandError, Game, Is
from ..inventory import Inventories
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
        """The first usable place: the nearest tagged node, or a point `distance` metres away."""
        x, y = request.at
        if tag:
            nodes = self.game.places.tagged.get(tag, ())
            places = sorted((node.at for node in nodes), key=partial(walk_estimate, request.at))
        else:
            directions = (unit_vector(360 * turn / DIRECTIONS) for turn in range(DIRECTIONS))
            beside = partial(self.game.places.beside, request.at)
            places = [beside(x + way[0] * distance, y + way[1] * distance) for way in directions]
            # The summoner's own floor comes first.
            places.sort(key=lambda at: not same_floor(at, request.at))
            places.append(beside(x, y))
        for at in places:
            if (
                self.game.core.navigation.reaches(
                    *xyz(request.at), *xyz(at), 0.3 * self.game.scenario.map.cell, 0
                )
                and self.game.places.is_open(at)
                and not (off_screen and self.game.core.population.on_screen(*xyz(at), 1))
            ):
                return at
        return None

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
