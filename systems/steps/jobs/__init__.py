"""The steps of an NPC at peace, and those that carry out a game's orders."""

from . import (  # noqa: F401 (each declares its steps)
    animate,
    despawn,
    follow_route,
    go_to,
    idle,
    leave_obstacle,
    nodes,
    patrol,
    prisoners,
    riding,
    scripted,
    stations,
    steer,
)
