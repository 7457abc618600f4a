"""What a game might send to each shipped scenario, so that all that NPCs can do is shown."""


def left_alone(seconds):
    def left_alone(world):
        world.run(seconds)

    return left_alone


def break_in(world):
    """The thief is still outside. Its friends make trouble within."""
    world.do("lure", at=[28, 13])
    world.do("bait", at=[29, 9])
    world.do("present", actor="warden")
    world.do("animate", actor="sentry", action="yawn")
    world.run(8)
    world.do("damage", target="rounds", amount=1000)
    world.do("place", actor="yardman", at=[world.at("rounds")[0] + 4, 17.5], heading=180)
    world.run(8)
    # Behind bars, where the gaoler can see it and never reach it.
    world.do("spawn", type="player", side="players", name="jester", at=[50.5, 9.5])
    world.do("make_aware", actor="gaoler", target="jester")
    world.do("trip_alarm", area="compound")
    world.run(70)


def take_a_follower(world):
    world.do("spawn", type="player", side="players", name="p", at=[3, 20])
    world.do("dominate", actor="sentry", by="p")
    world.do("place", actor="sentry", at=[3, 22])
    world.do("steer", actor="p", heading=270)
    world.run(2)
    world.do("spawn", type="prisoner", side="captives", name="runaway", at=[3, 16])
    world.do("buddy", actor="sentry", leader="p", order="attack", target="runaway")
    world.run(0.5)
    world.do("damage", target="p", amount=1, by="runaway")
    world.run(0.5)


def scatter_the_watch(world):
    world.run(2)
    world.do("place", actor="captain", at=[50, 37.5])
    world.do("push", actor="lookout", by=[-3, 0])
    world.run(2)
    world.do("spawn", type="player", side="players", name="p", at=[2, 8])
    world.do("make_aware", actor="lookout", target="p")
    world.run(10)


def travel(world):
    world.do("spawn", type="traveller", side="travellers", at=[60, 30], name="eye")
    world.do("spawn", type="player", side="players", at=[12, 16], name="p")
    world.run(1)
    villager = next(e for e in world.events("spawned") if e.get("spawner") == "village")
    world.do("place", actor=villager["actor"], at=[5, 55])
    world.run(2)
    # Any sooner, and the column would wait for it to look away.
    world.do("camera", name="crane", at=[84, 26], angle=360)
    world.run(27)
    world.do("spawn", type="soldier", side="settlers", at=[50, 19])
    world.run(120)
    world.do("set_alarm", area="fort", level="high")
    world.run(90)


def draw_a_bearer_away(world):
    world.run_until(lambda: world.events("battle_node"), 60)
    world.do("push", actor=world.events("battle_node")[0]["actor"], by=[6, 0])
    world.run(60)


def leave_the_guns_unguarded(world):
    for group in world.query({"what": "groups"}):
        if group["side"] == "besiegers":
            world.do("group_control", group=group["group"], player=True)
            if group["engine"]:
                world.do("group_drop", group=group["group"])
            if group["order_type"] != "artillery":
                world.do("group_move", group=group["group"], to=[2, 100], gait="run")
    world.run(60)


def fight_the_reeve(world):
    world.do("spawn", type="player", side="players", name="p", at=[7.5, 17.5])
    world.do("context_action", actor="p", target="elder", action="talk")
    world.do("light", light="well_lamp", on=True, lasting=True)
    world.do("light", light="well_lamp", on=False)
    world.run(45)
    world.do("damage", target="reeve", amount=160)
    world.do("place", actor="p", at=[32.5, 21.5])
    world.run(12)


def wait_for_the_night(world):
    world.do("set_hour", hour=21)
    world.run(3)


TOURS = [
    ("village", fight_the_reeve),
    ("village", wait_for_the_night),
    ("stealth", take_a_follower),
    ("outpost", scatter_the_watch),
    ("stealth", break_in),
    ("brawl", left_alone(240)),
    ("frontier", travel),
    ("pit", left_alone(60)),
    ("dungeon", left_alone(1)),
    ("field-battle", left_alone(3)),
    ("field-battle", draw_a_bearer_away),
    ("siege", left_alone(90)),
    ("siege", leave_the_guns_unguarded),
]
