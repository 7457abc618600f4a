"""The wire protocol, free of I/O, and the Python clients that speak it."""

from .axes import Axes
from .blocking import BlockingClient
from .client import Client
from .errors import ServerError
from .frames import Mirror
from .interpolation import Pose
from .local_server import LocalServer
from .map_mirror import MapMirror, Surface
from .moves import Move

__all__ = [
    "Axes",
    "BlockingClient",
    "Client",
    "LocalServer",
    "MapMirror",
    "Mirror",
    "Move",
    "Pose",
    "ServerError",
    "Surface",
]
