"""Joins two bodies, and parts them."""

from ...native import enumeration, separation
from ..bands import Bands
from ..kits import Kits
from ..planner import Planning
from ..stage import REELING, Actor, Is, System, event
from ..targeting import Targeting

BONDS, GROUND = enumeration("BOND"), enumeration("MODE")["ground"]
ATTACHED = event(
    "attached",
    "An actor has mounted, or taken up another.",
    target="The mount, or the load.",
    how="`riding`, `carrying` or `shielded`.",
)
DETACHED = event("detached", "Those two have parted.", target="The mount, or the load.")


class Mounts(System):
    """Moves those who are ridden or carried, and parts those who cannot go on together."""

    def process(self) -> None:
        stage = self.stage
        for slot in stage.core.population.update_attachments():
            self.part(stage.at(slot))

    def is_free(self, actor: Actor) -> bool:
        tables = self.stage.tables
        return (
            not tables.bond[actor.slot]
            and tables.mode[actor.slot] == GROUND
            and not actor.has(REELING)
        )

    def free_mounts(self, rider: Actor, within: float) -> list[Actor]:
        """Those of a type that it rides and no enemy of its, nearest first."""
        stage, at = self.stage, rider.position
        mounts = [
            other
            for other in map(stage.at, stage.core.actors.near(*at, within))
            if other.breed.name in rider.type.rides
            and self.is_free(other)
            and stage.relation(rider, other) != "hostile"
            and stage.can_reach(rider, other.position)
        ]
        return sorted(mounts, key=lambda mount: separation(at, mount.position))

    def join(self, driver: Actor, other: Actor, how: str) -> bool:
        """A rider gets on where its mount stands, and the mount takes its side."""
        stage = self.stage
        if not (self.is_free(driver) and self.is_free(other)):
            return False
        if how == "riding" and not stage.tables.placed[driver.slot]:
            at = (
                stage.core.navigation.nearest_free(*other.position, driver.type.body.radius)
                or driver.position
            )
            stage.core.actors.place(driver.handle, *at, float("nan"), 0, 0, False)
        if not stage.core.population.attach(driver.handle, other.handle, BONDS[how]):
            return False
        driver.emit(ATTACHED, target=other.id, how=how)
        other.set_condition(Is.ATTACHED, True)
        if other.alive:
            Planning.current().reset(other, "was taken up")
        if how == "riding":
            driver.set_condition(Is.RIDING, True)
            self.share_side(driver)
        else:
            Kits.current().refresh(driver)
        return True

    def share_side(self, actor: Actor) -> None:
        """Of a rider and its mount, the other takes this one's."""
        stage, other = self.stage, actor.partner
        if other and (actor.has(Is.RIDING) or other.has(Is.RIDING)) and other.side != actor.side:
            Bands.current().leave(other)
            stage.core.actors.set_side(other.handle, stage.tables.side[actor.slot])
            Targeting.current().reconsider(other.handle, changed_side=True)

    def part(self, actor: Actor) -> None:
        """Takes either of the two."""
        stage, other = self.stage, actor.partner
        if other is None:
            return
        led = stage.tables.bond[actor.slot] in (BONDS["ridden"], BONDS["borne"])
        driver, load = (other, actor) if led else (actor, other)
        for one in (driver, load):
            stage.core.population.detach(one.handle)
            one.set_condition(Is.RIDING | Is.ATTACHED, False)
        load.job.post, load.job.spot = load.position, None
        if driver.own_kit:
            Kits.current().refresh(driver)
        driver.emit(DETACHED, target=load.id)
