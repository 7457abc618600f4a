"""One client's session, over any transport. It is the same in a server and in a gateway.

It is one object, since a tick visits thousands and each is cold in the cache by then. Its class is
built in layers, each on those before it: `channel`, `subscribing`, `entering` and `session`.
"""

from .session import SMALL_REPORT, Session

__all__ = ["SMALL_REPORT", "Session"]
