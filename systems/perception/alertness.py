"""Alert, which is how roused an NPC is, and alertness, which is what it is doing about it."""

from dataclasses import dataclass

from ...components.perception import Disturbance
from ...config.schema.alertness import ALERTS, LEVELS, Level
from ...native import Wake, enumeration
from ..core import Actor, Archetype, Game, Is, System, event, system
from .stimuli import Stimuli, alert_of

event("alertness", "An NPC's level of alertness has changed.", level="The new one.")
LULL, LOW, MEDIUM, HIGH, COMBAT = range(len(ALERTS))
ENEMY, STARTLED, HIT, NOTICED, SINKS, REVIEW, *_ = enumeration("TRIGGER").values()
LEVEL_OF_CAUSE = {
    "lost": "lost_player",
    "told": "acquiring_target",
    "ally_threatened": "acquiring_target",
    "ally_damaged": "acquiring_target",
    "distraction": None,
    "straggler": None,
}
ELEVATED = ("high", "high_wave_2", "high_wave_3")
FIGHT_BITS = Is.HAS_TARGET | Is.TARGET_LOST


@dataclass(slots=True, frozen=True)
class AlertnessProfile:
    """A type's profile in ticks and numbers."""

    least: int
    sinks: list[int]
    icons: list[int]
    # Whether a newcomer is anything but calm.
    keyed_up: bool
    player: bool
    timid: bool


@system("alertness")
class Alerting(System):
    """Raises and lowers the alert of those whom C lists, and leaves them for Targeting to
    review."""

    def __init__(self, game: Game) -> None:
        super().__init__(game)
        tables = game.tables
        self.levels = {name: game.scenario.levels.get(name, Level()) for name in LEVELS}
        self._shown: dict[str, tuple[int, int, bool]] = {
            name: (index, ALERTS.index(level.floor), level.weapon_ready)
            for index, (name, level) in enumerate(self.levels.items())
        }
        self._tempers = [self._temper(archetype) for archetype in game.archetypes.values()]
        self._stimuli = Stimuli(game)
        self._alert, self._show_level = tables.alert, game.core.perception.set_alertness
        self._sinks_at, self._review_at = (
            tables.ints("minds.alert_decays_at"),
            tables.ints("minds.review_at"),
        )
        self._conditions = tables.conditions
        # Emptied in every tick by Targeting.
        self.to_review: list[tuple[Actor, Disturbance | None]] = []

    def _temper(self, archetype: Archetype) -> AlertnessProfile:
        game, profile = self.game, archetype.spec.alertness
        sinks = [0, *(game.ticks(getattr(profile.sinks, grade)) for grade in ALERTS[1:])]
        icons = [game.words["icon"].index(profile.icons.get(level, "")) for level in LEVELS]
        grades = {profile.initial, profile.least, profile.job_start, self.levels["inactive"].floor}
        keyed_up = bool(
            grades != {"lull"}
            or profile.default != "inactive"
            or icons[0]
            or self.levels["inactive"].weapon_ready
        )
        player, timid = archetype.spec.player, profile.cowers or not archetype.spec.combatant
        least = ALERTS.index(profile.least)
        return AlertnessProfile(least, sinks, icons, keyed_up and not player, player, timid)

    def process(self) -> None:
        game = self.game
        for slot, reasons in game.core.perception.alert_changes():
            npc, noticed = game.actors.at(slot), None
            if reasons & ENEMY:
                self._meet_enemy(npc, reasons)
            elif reasons & SINKS:
                self._sink(npc)
            if (
                reasons & NOTICED
                and not reasons & ENEMY
                and (noticed := self._stimuli.interpret(npc))
            ):
                self.raise_to(npc, alert_of(noticed.cause))
            if reasons & REVIEW:
                self._review_at[slot] = 0
            self.to_review.append((npc, noticed))

    def _meet_enemy(self, npc: Actor, reasons: int) -> None:
        game, profile = self.game, npc.archetype.spec.alertness
        if reasons & HIT:
            if profile.strikes_back:
                npc.alertness.provoked_by = game.tables.hurt_by[npc.slot]
        elif reasons & STARTLED and profile.startle and self._alert[npc.slot] < HIGH:
            self.linger(npc, "surprised", profile.startle, shown=True)
            npc.signal(Wake.DISTURBED)
            game.tables.wild_shots[npc.slot] = npc.type.skill.with_weapon(
                npc.in_hand.name
            ).wild_shots
            # It has no breath to call for help yet, which is a player's chance.
            game.tables.help_at[npc.slot] = npc.alertness.lingers_until
        self.raise_to(npc, COMBAT)

    def _sink(self, npc: Actor) -> None:
        grade, alertness = self._alert[npc.slot], npc.alertness
        self.set_alert(npc, grade - 1)
        if grade == COMBAT and alertness.disturbance is None and not npc.has(Is.HAS_TARGET):
            self.stand_down(npc, shown=False)

    def set_alert(self, npc: Actor, grade: int) -> None:
        slot = npc.slot
        self._alert[slot] = grade
        self._sinks_at[slot] = self.game.tick + self._tempers[npc.archetype.index].sinks[grade]
        if grade == COMBAT:
            self._conditions[slot] |= Is.ROUSED
        else:
            self._conditions[slot] &= ~(Is.ROUSED | Is.PROVOKED)
            npc.alertness.provoked_by = 0

    def raise_to(self, npc: Actor, grade: int) -> None:
        if grade >= self._alert[npc.slot]:
            self.set_alert(npc, grade)

    def review_by(self, npc: Actor, tick: int) -> None:
        """Has the NPC reviewed at its first look from this tick on."""
        if not 0 < self._review_at[npc.slot] <= tick:
            self._review_at[npc.slot] = max(tick, 1)

    def linger(
        self, npc: Actor, level: str | None, seconds: float = 0, shown: bool = False
    ) -> None:
        """Keeps a level for a while. If it is `shown`, the tree may play a reaction."""
        alertness = npc.alertness
        alertness.lingering = level
        alertness.lingers_until = self.game.tick + self.game.ticks(seconds) if level else 0
        npc.set_condition(Is.ALERTNESS_CHANGED, shown)

    def stand_down(self, npc: Actor, shown: bool) -> None:
        profile = npc.archetype.spec.alertness
        self.linger(npc, profile.exit, profile.exit_seconds, shown)
        self.start_job(npc)

    def start_job(self, npc: Actor) -> None:
        if (grade := npc.archetype.spec.alertness.job_start) != "lull":
            self.raise_to(npc, ALERTS.index(grade))

    def on_died(self, actor: Actor) -> None:
        alertness = actor.alertness
        alertness.lingering, alertness.disturbance, alertness.provoked_by = None, None, 0

    def on_revived(self, actor: Actor) -> None:
        self.on_spawned(actor)
        self.settle(actor)

    def on_spawned(self, npc: Actor) -> None:
        if self._tempers[npc.archetype.index].keyed_up:
            self.raise_to(npc, ALERTS.index(npc.archetype.spec.alertness.initial))
            self.start_job(npc)
            self.settle(npc)

    def level_of(self, npc: Actor) -> Level:
        return self.levels[LEVELS[self.game.tables.alertness[npc.slot]]]

    def _is_cowed(self, npc: Actor) -> bool:
        alertness = npc.alertness
        if alertness.menaced_until:
            if self.game.tick < alertness.menaced_until:
                self.review_by(npc, alertness.menaced_until)
                return True
            alertness.menaced_until = 0
        if npc.combatant and not npc.archetype.spec.alertness.cowers:
            return False
        nowhere_to_go = alertness.alarm in ELEVATED and not (npc.origin and npc.origin.alarm_post)
        return nowhere_to_go or self._alert[npc.slot] >= HIGH

    def _level(self, npc: Actor, bits: int) -> str:
        alertness = npc.alertness
        if alertness.lingering == "surprised":
            return "surprised"
        if bits & Is.COWERING:
            return "cower"
        if bits & FIGHT_BITS == Is.HAS_TARGET:
            return "alert"
        if alertness.disturbance and (
            level := LEVEL_OF_CAUSE.get(alertness.disturbance.cause, "suspicious")
        ):
            return level
        if bits & Is.TARGET_LOST:
            return "lost_player"
        if bits & Is.ROUSED and alertness.lingering != "target_dead":
            return "acquiring_target"
        if alertness.alarm in ELEVATED and alertness.lingering != "target_dead":
            return "base_high_alarm"
        if alertness.lingering:
            return alertness.lingering
        if alertness.alarm == "low":
            return "base_low_alarm"
        leader = self.game.actors.get(npc.band.leader)
        return (
            "active_buddy"
            if leader and leader.type.player
            else npc.archetype.spec.alertness.default
        )

    def settle(self, npc: Actor) -> None:
        """Brings its level, and all that follows from that, into line with its state."""
        alertness, temper = npc.alertness, self._tempers[npc.archetype.index]
        if temper.player:
            return
        if alertness.lingering:
            if self.game.tick < alertness.lingers_until:
                self.review_by(npc, alertness.lingers_until + 1)  # a step may end it first
            else:
                self.linger(npc, None)
        if temper.timid or alertness.menaced_until or npc.own_inventory:
            npc.set_condition(Is.COWERING, self._is_cowed(npc))
        bits = self._conditions[npc.slot]
        index, least, ready = self._shown[self._level(npc, bits)]
        if alertness.alarm != "empty":
            least = max(
                least,
                self._shown["base_low_alarm" if alertness.alarm == "low" else "base_high_alarm"][1],
            )
        if temper.least > least:
            least = temper.least
        icon = temper.icons[index]
        if bits & Is.IN_GROUP:
            least, icon, ready = max(least, HIGH), 0, True
        if self._show_level(npc.handle, index, least, icon, ready):
            self.set_alert(npc, least)
