"""The steps that look into disturbances, and raise alarms."""

from . import alarm_post, bodies, investigate, lures, raise_alarm, reactions, search_area  # noqa: F401 (each declares its steps)
