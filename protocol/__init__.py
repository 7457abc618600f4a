"""The wire protocol, free of I/O, and the Python clients that speak it."""

from .blocking import BlockingClient
from .client import Client, ServerError
from .frames import Mirror

__all__ = ["BlockingClient", "Client", "Mirror", "ServerError"]
