"""The wire protocol, free of I/O, and the Python clients that speak it."""

from .blocking import BlockingClient
from .client import Client, ServerError
from .frames import Mirror
from .map_mirror import MapMirror, Surface

__all__ = ["BlockingClient", "Client", "MapMirror", "Mirror", "ServerError", "Surface"]
