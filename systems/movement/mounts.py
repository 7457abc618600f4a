"""Attaches a rider to a mount, or a carrier to a load, and detaches them."""

from ...native import enumeration, walk_estimate, xyz
from ..bands import Bands
from ..core import HIT_REACTION, Actor, Game, Is, System, event, system
from ..inventory import Inventories
from ..planner import Planning
from ..targeting import Targeting

BONDS, GROUND = enumeration("BOND"), enumeration("MODE")["ground"]
ATTACHED = event(
    "attached",
    "An actor has mounted another, or picked another up.",
    target=(int, "The mount, or the actor that is carried."),
    how=(str, "The kind of attachment: `riding`, `carrying` or `shielded`."),
)
DETACHED = event(
    "detached",
    "A rider has left its mount, or a carrier has put down its load.",
    target=(int, "The mount, or the actor that was carried."),
)


@system("mounts")
class Mounts(System):
    """Moves the actors that are ridden or carried, and detaches pairs that cannot stay together."""

    def __init__(
        self,
        game: Game,
        planning: Planning,
        inventories: Inventories,
        bands: Bands,
        targeting: Targeting,
    ) -> None:
        super().__init__(game)
        self._planning = planning
        self._inventories = inventories
        self._bands = bands
        self._targeting = targeting

    def process(self) -> None:
        game = self.game
        for slot in game.core.population.update_attachments():
            self.detach(game.actors.at(slot))

    def on_died(self, actor: Actor) -> None:
        if self.game.tables.bond[actor.slot]:
            self.detach(actor)

    on_revived = on_removed = on_died

    def on_side_changed(self, actor: Actor) -> None:
        self.share_side(actor)

    def is_free(self, actor: Actor) -> bool:
        """Whether the actor is unattached, on the ground, and not in a hit reaction."""
        tables = self.game.tables
        return (
            not tables.bond[actor.slot]
            and tables.mode[actor.slot] == GROUND
            and not actor.has(HIT_REACTION)
        )

    def free_mounts(self, rider: Actor, within: float) -> list[Actor]:
        """The free, reachable, non-hostile mounts that the rider can ride, nearest first."""
        game, at = self.game, rider.position
        mounts = [
            other
            for other in map(game.actors.at, game.core.actors.near(*xyz(at), within))
            if other.archetype.name in rider.type.rides
            and self.is_free(other)
            and game.sides.relation(rider, other) != "hostile"
            and rider.can_reach(other.position)
        ]
        return sorted(mounts, key=lambda mount: walk_estimate(at, mount.position))

    def join(self, driver: Actor, other: Actor, how: str) -> bool:
        """Attaches two actors, and returns whether it could. A rider gets on where the mount
        stands, and the mount takes the rider's side."""
        game = self.game
        limp = how != "riding" and not other.conscious and not other.partner
        if not (self.is_free(driver) and (self.is_free(other) or limp)):
            return False
        if how == "riding" and not game.tables.placed[driver.slot]:
            at = (
                game.core.navigation.nearest_free(*xyz(other.position), driver.type.body.radius)
                or driver.position
            )
            game.core.actors.place(driver.handle, *xyz(at), float("nan"), 0, 0, False)
        if not game.core.population.attach(driver.handle, other.handle, BONDS[how]):
            return False
        driver.emit(ATTACHED, target=other.id, how=how)
        other.set_condition(Is.ATTACHED, True)
        if other.alive:
            self._planning.reset(other, "was taken up")
        if how == "riding":
            driver.set_condition(Is.RIDING, True)
            self.share_side(driver)
        else:
            self._inventories.refresh(driver)
        return True

    def share_side(self, actor: Actor) -> None:
        """If the actor is a rider or a mount, gives its side to its partner. It skips the hooks,
        which would take an ambient mount from its spawner for good."""
        game, other = self.game, actor.partner
        if other and (actor.has(Is.RIDING) or other.has(Is.RIDING)) and other.side != actor.side:
            self._bands.leave(other)
            game.core.actors.set_side(other.handle, game.tables.side[actor.slot])
            self._targeting.reconsider(other.handle, changed_side=True)

    def detach(self, actor: Actor) -> None:
        """Detaches the pair that the actor is in. It may be either of the two."""
        game, other = self.game, actor.partner
        if other is None:
            return
        is_load = game.tables.bond[actor.slot] in (BONDS["ridden"], BONDS["borne"])
        driver, load = (other, actor) if is_load else (actor, other)
        for one in (driver, load):
            game.core.population.detach(one.handle)
            one.set_condition(Is.RIDING | Is.ATTACHED, False)
        load.job.post, load.job.spot = load.position, None
        if driver.own_inventory:
            self._inventories.refresh(driver)
        driver.emit(DETACHED, target=load.id)
