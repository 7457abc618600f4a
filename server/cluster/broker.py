"""The connection to NATS: it is kept up for good, and nothing waits long for it."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import nats.errors
import nats.js.errors
import structlog
from nats.aio.client import Client
from nats.js import JetStreamContext

from ..platforms import monotonic
from ..worlds.letters import BrokerAwayError
from .settings import JoinError, Nats

# Seconds: for one request; between two probes, and after one has failed; and without a connection,
# after which the client's own reconnecting is given up for a new client.
REQUEST_SECONDS, PROBE_SECONDS, RETRY_SECONDS, STUCK_SECONDS = 2.0, 1.0, 0.25, 10.0
REPLICAS, MAX_NODES = 3, 32
# The codes of JetStream's errors.
ONE_NODE, NO_MESSAGE = 10074, 10037
FAILURES = nats.errors.Error, TimeoutError, OSError
Job = Callable[[], Awaitable[None]]
log = structlog.get_logger()


def as_token(name: str) -> str:
    """A name as one word of a subject or a key: a byte that could not be is `=` and its hex."""
    return re.sub(rb"[^A-Za-z0-9_-]", lambda one: b"=%02x" % one[0][0], name.encode()).decode()


def from_token(token: str) -> str:
    unescaped = re.sub(rb"=([0-9a-f]{2})", lambda one: bytes([int(one[1], 16)]), token.encode())
    return unescaped.decode(errors="replace")


class Broker:
    js: JetStreamContext

    def __init__(self, settings: Nats, name: str) -> None:
        self.settings, self._name, self.client = settings, name, Client()
        # Run: for each new client; after that, and after any outage; and every second or so.
        self.on_connect: list[Job] = []
        self.on_return: list[Job] = []
        self.probes: list[Job] = []
        self._is_well = self._is_set_up = False
        self._urls, self._connected_at = list(settings.urls), 0.0
        self._error: BaseException | None = None
        self._said: str | None = None
        logging.getLogger("nats").setLevel(logging.CRITICAL)

    @property
    def is_away(self) -> bool:
        return not (self._is_well and self.client.is_connected)

    @asynccontextmanager
    async def asking(self, seconds: float = REQUEST_SECONDS) -> AsyncIterator[None]:
        """Raises BrokerAwayError for any failure within the block, and at once during an outage."""
        if self.is_away:
            raise BrokerAwayError
        try:
            async with asyncio.timeout(seconds):
                yield
        except FAILURES as error:
            raise BrokerAwayError from error

    async def ensure(self, stream: str, create: Callable[[int], Awaitable[Any]]) -> None:
        """Makes a stream unless it is there. `create` takes the number of replicas."""
        with suppress(nats.js.errors.NotFoundError):
            await self.js.stream_info(stream)
            return
        try:
            await create(REPLICAS)
        except nats.js.errors.APIError as error:
            if error.err_code != ONE_NODE:
                raise
            await create(1)

    async def _note_error(self, error: Exception) -> None:
        if not (self._error and _refusal(self._error)):  # what follows a refusal says less
            self._error = error

    async def _connect(self) -> None:
        known = (server.geturl() for server in self.client.discovered_servers)
        self._urls = list(dict.fromkeys([*self.settings.urls, *known, *self._urls]))[:MAX_NODES]
        await self.close()
        self.client, self._is_set_up, self._error = Client(), False, None
        settings, credentials = self.settings, self.settings.credentials
        try:
            await self.client.connect(
                self._urls,
                name=f"garrison {self._name}",
                error_cb=self._note_error,
                connect_timeout=1,
                reconnect_time_wait=RETRY_SECONDS,  # type: ignore[arg-type]
                max_reconnect_attempts=1,
                ping_interval=1,
                max_outstanding_pings=2,
                tls=settings.tls,
                user=settings.user,
                password=settings.password,
                token=settings.user if settings.password is None else None,
                user_credentials=credentials and str(credentials),
            )
        except nats.errors.NoServersError:
            raise self._error or ConnectionError() from None
        self.client.options["max_reconnect_attempts"] = -1
        self.js, self._connected_at = self.client.jetstream(timeout=REQUEST_SECONDS), monotonic()

    async def _check(self) -> None:
        if self.client.is_connected:
            self._connected_at = monotonic()
        elif self.client.is_reconnecting and monotonic() < self._connected_at + STUCK_SECONDS:
            raise ConnectionError("the connection was lost")
        else:
            await self._connect()
        if not self._is_set_up:
            for job in self.on_connect:
                await job()
            self._is_set_up = True
        for job in (*(() if self._is_well else self.on_return), *self.probes):
            await job()

    async def _try(self) -> BaseException | None:
        try:
            async with asyncio.timeout(STUCK_SECONDS):
                await self._check()
        except (*FAILURES, BrokerAwayError, JoinError) as error:
            self._is_well = False
            return error
        if not self._is_well:
            log.info("NATS answers", nats=str(self.settings))
        self._is_well, self._said = True, None
        return None

    def _say(self, error: BaseException) -> None:
        if self._said is None or (isinstance(error, JoinError) and self._said != str(error)):
            self._said = str(error) or type(error).__name__
            log.warning("NATS is away", nats=str(self.settings), error=self._said)

    async def open(self, patience: float) -> None:
        """Tries for so long, if NATS is there but not ready. Raises JoinError if it refuses."""
        until = monotonic() + patience
        while error := await self._try():
            if isinstance(error, JoinError):
                raise error
            if refusal := _refusal(error):
                raise JoinError(f"NATS at {self.settings} {refusal}")
            if monotonic() > until or not self.client.is_connected:
                self._say(error)
                return
            await asyncio.sleep(RETRY_SECONDS)

    async def run(self) -> None:
        while True:
            await asyncio.sleep(PROBE_SECONDS if self._is_well else RETRY_SECONDS)
            try:
                if error := await self._try():
                    self._say(error)
            except Exception:
                log.exception("the connection to NATS could not be checked")
                await asyncio.sleep(PROBE_SECONDS)

    async def close(self) -> None:
        self._is_well = False
        if self.client.is_connected or self.client.is_reconnecting:
            with suppress(*FAILURES):
                await asyncio.wait_for(self.client.close(), PROBE_SECONDS)


def _refusal(error: BaseException) -> str | None:
    """What trying again will not mend."""
    text = str(error)
    if "authorization violation" in text.lower():
        return "refused the credentials"
    if "certificate" in text.lower() or isinstance(
        error, nats.errors.SecureConnRequiredError | nats.errors.SecureConnWantedError
    ):
        return f"cannot be trusted, or does not agree on TLS: {text}"
    if isinstance(error, nats.js.errors.ServiceUnavailableError) and error.err_code != 10008:
        return "has no JetStream: start it with --jetstream"
    return None
