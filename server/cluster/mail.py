"""Carries worlds' letters between servers, on a JetStream work queue with a subject for each."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgpack
import nats.js.errors
import structlog
from nats.aio.msg import Msg
from nats.js import api

from ..net.tasks import Tasks
from ..platforms import monotonic
from ..worlds.letters import BrokerAwayError, Letter
from .broker import FAILURES, Broker, as_token
from .settings import VERSION

STREAM = "garrison-mail"
# Seconds that NATS keeps a letter for a server that is down, and that server's consumer.
KEPT_SECONDS = 600.0
# Seconds: between two empty letters that a server sends itself, and without any letter, after which
# its consumer is made anew. One can be left stuck by an election.
TEST_SECONDS, STUCK_SECONDS = 2.0, 7.0
ENVELOPE_BYTES, MAX_UNSENT = 768 * 1024, 4096
log = structlog.get_logger()


class Mail:
    def __init__(self, broker: Broker, name: str, take: Callable[[Letter, str], None]) -> None:
        """`take` gets each letter and the server that it is from, and journals what it must."""
        self._broker, self._name, self._take = broker, name, take
        self._inbox = f"garrison.inbox.{as_token(name)}"
        # By server: the packed letters that wait for the envelope before them to be stored.
        self._unsent: dict[str, list[bytes]] = {}
        self._tasks = Tasks()
        self._heard_at, self._versions_seen = monotonic(), set[str]()
        broker.on_connect.append(self._subscribe)
        broker.on_return.append(self._set_up)
        broker.probes.append(self._test)

    async def _subscribe(self) -> None:
        await self._broker.client.subscribe(self._inbox, cb=self._open)

    async def _set_up(self) -> None:
        js, own = self._broker.js, as_token(self._name)
        await self._broker.ensure(
            STREAM,
            lambda replicas: js.add_stream(
                name=STREAM,
                subjects=["garrison.mail.*"],
                retention=api.RetentionPolicy.WORK_QUEUE,
                max_age=KEPT_SECONDS,
                num_replicas=replicas,
            ),
        )
        try:
            await js.consumer_info(STREAM, own)
        except nats.js.errors.NotFoundError:
            await js.add_consumer(
                STREAM,
                durable_name=own,
                filter_subject=f"garrison.mail.{own}",
                deliver_subject=self._inbox,
                ack_policy=api.AckPolicy.EXPLICIT,
                ack_wait=TEST_SECONDS,
                inactive_threshold=KEPT_SECONDS,
            )
        self._heard_at = monotonic()

    async def _test(self) -> None:
        if (silence := monotonic() - self._heard_at) > STUCK_SECONDS:
            log.warning("no mail comes through NATS, so its consumer is made anew")
            with suppress(nats.js.errors.NotFoundError):
                await self._broker.js.delete_consumer(STREAM, as_token(self._name))
            await self._set_up()
        elif silence > TEST_SECONDS:
            self._queue_for(self._name)

    def send(self, server: str, letter: dict[str, Any]) -> None:
        if len(queue := self._queue_for(server)) < MAX_UNSENT:
            queue.append(msgpack.packb(letter))

    def _queue_for(self, server: str) -> list[bytes]:
        if server not in self._unsent:
            self._unsent[server] = []
            self._tasks.start(self._post(server))
        return self._unsent[server]

    async def _post(self, server: str) -> None:
        queue, subject = self._unsent[server], f"garrison.mail.{as_token(server)}"
        with suppress(BrokerAwayError):
            while True:
                letters, size = list[bytes](), 0
                while queue and not (letters and size + len(queue[0]) > ENVELOPE_BYTES):
                    letters.append(queue.pop(0))
                    size += len(letters[-1])
                envelope = {"version": VERSION, "server": self._name, "letters": letters}
                async with self._broker.asking():
                    await self._broker.js.publish(subject, msgpack.packb(envelope))
                if not queue:
                    break
        del self._unsent[server]

    async def _open(self, message: Msg) -> None:
        self._heard_at = monotonic()
        try:
            envelope = msgpack.unpackb(message.data)
            if (version := envelope["version"]) == VERSION:
                letters = [
                    Letter.model_validate(msgpack.unpackb(one)) for one in envelope["letters"]
                ]
                server = str(envelope["server"])
            else:
                letters, server = [], ""
                self._warn_of(f"{version!r:.20}")
        except (ValueError, TypeError, LookupError, msgpack.UnpackException) as error:
            log.error(
                "a message through NATS cannot be read, and is dropped", error=f"{error!r:.200}"
            )
            letters, server = [], ""
        for letter in letters:
            try:
                self._take(letter, server)
            except Exception:
                log.exception("a letter could not be taken", world=letter.world)
        with suppress(*FAILURES):
            await message.ack()

    def _warn_of(self, version: str) -> None:
        if version not in self._versions_seen and len(self._versions_seen) < 16:
            self._versions_seen.add(version)
            text = "a message through NATS is from another version, and is dropped"
            log.error(text, its_version=version, our_version=VERSION)
