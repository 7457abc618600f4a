"""The part of an Npc that finds a mount and gets on it."""

from typing import TYPE_CHECKING, cast

from ...components.population import FromSummon, Request
from ...native import enumeration
from ..core import CommandError
from .arguments import as_finite, handle_of
from .part import Part

if TYPE_CHECKING:
    from ..npc import Npc

RIDDEN = enumeration("BOND")["ridden"]


class Riding(Part):
    """`npc.riding`: mounts and riders."""

    __slots__ = ()

    @property
    def is_ridden(self) -> bool:
        """Whether the NPC is a mount with a rider on it."""
        return self._npc.game.tables.bond[self._npc.slot] == RIDDEN

    @property
    def is_free(self) -> bool:
        """Whether the NPC could mount or be mounted: it is alive, on its feet, and joined to
        nobody."""
        return self._npc.alive and self._npc._systems.mounts.is_free(self._npc)

    def free_mounts(self, radius: float) -> list["Npc"]:
        """The free mounts within `radius` metres that the NPC's type `rides` and that it can
        reach, nearest first. It leaves out enemies."""
        mounts = self._npc._systems.mounts.free_mounts(self._npc, as_finite(radius, "radius"))
        return cast("list[Npc]", mounts)

    def mount(self, mount: "Npc") -> bool:
        """Puts the NPC on a mount at once, where the mount stands. False if either is not free, or
        if the NPC's type does not ride that type."""
        npc = self._npc
        handle_of(npc.game, mount)
        if mount is npc or mount.archetype.name not in npc.type.rides:
            return False
        return npc.alive and mount.alive and npc._systems.mounts.join(npc, mount, "riding")

    def summon_mount(self) -> bool:
        """Asks the spawn manager for a mount of the first type that the NPC `rides`. False if the
        request is refused."""
        npc = self._npc
        if not npc.type.rides:
            return False
        request = Request(
            FromSummon(), npc.position, type=npc.type.rides[0], summon="mount", leader=npc.handle
        )
        try:
            npc._systems.spawn_manager.summon(request)
        except CommandError:
            return False
        return True
