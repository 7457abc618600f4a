"""The steps that look into disturbances, and raise alarms."""

from . import (  # noqa: F401 (each declares its steps)
    alarm_post,
    bodies,
    find_enemy,
    investigate,
    lures,
    raise_alarm,
    reactions,
    search_area,
    upkeep,
)
