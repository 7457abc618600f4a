"""Stops a hosted world, lets its clients go, and frees its memory."""

import asyncio

import structlog

from ..net.clock import Clock
from ..net.maintenance import Maintenance
from ..net.tasks import Tasks
from ..storage.store import StorageError
from .hosted import Hosted

# Seconds: for the last answers to be sent, and then until nothing refers to the world any more.
ANSWER_SECONDS, LINGER_SECONDS = 0.1, 5.0
log = structlog.get_logger()
_closing = Tasks()


def freeze(hosted: Hosted, clock: Clock) -> None:
    """Nothing changes the world from here on. Its clients have all that has happened in it."""
    if host := hosted.live:
        host.reports.apply()
        host.flush()
        host.advance(0)
        host.publish(forced=True, ticked=True)
        host.frozen = True
        host.audience.set_ticking(False)
        clock.remove(host)


def _stop_jobs(hosted: Hosted, maintenance: Maintenance, clock: Clock) -> None:
    clock.remove(maintenance.host)
    maintenance.owners.close()
    for job in hosted.jobs:
        job.cancel()


async def close(
    hosted: Hosted, clock: Clock, trouble: str, clients_after: asyncio.Event | None = None
) -> None:
    """Closes its files, and saves nothing. Its clients are closed once that event is set."""
    if (maintenance := hosted.maintenance) is None:
        return
    host, hosted.unsettled = maintenance.host, hosted.has_transfers()
    host.frozen, hosted.hub, hosted.trouble = True, None, trouble
    _stop_jobs(hosted, maintenance, clock)
    _closing.start(_let_go(maintenance, clients_after))
    await asyncio.to_thread(host.persistence.close)


async def _let_go(maintenance: Maintenance, after: asyncio.Event | None) -> None:
    host = maintenance.host
    if after:
        await after.wait()
        await asyncio.sleep(ANSWER_SECONDS)
    host.cancel_tasks()
    host.audience.disconnect_all()
    await asyncio.sleep(LINGER_SECONDS)
    for client in list(host.audience.members):
        client.abort()
    # These refer to each other, and a full collection among hundreds of worlds takes many ticks.
    host.state.world._dismantle()
    for part in (host.publisher, host.audience, host.state, host, maintenance):
        vars(part).clear()


def save_and_close(hosted: Hosted, clock: Clock) -> None:
    """For a server that stops."""
    if (maintenance := hosted.maintenance) is None:
        return
    host = maintenance.host
    host.finish(0)
    host.cancel_tasks()
    host.audience.disconnect_all()
    _stop_jobs(hosted, maintenance, clock)
    try:
        # A failed tick leaves the world half updated. The journal is enough to recover.
        if not host.tick_failed:
            host.advance(0)
            host.persistence.snapshot_now(host.state, host.persistence.stores)
    except StorageError as error:
        log.error("could not save; the journal holds all that was acknowledged", error=str(error))
    host.frozen, hosted.hub = True, None
    host.persistence.close()
