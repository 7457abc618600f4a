"""Idempotency keys: the latest keys and their answers, so that a resend is not applied twice."""

import json
from collections import OrderedDict, deque
from typing import Any

import msgpack
import xxhash
import zstandard

from ...config.schema.settings import Limits
from ...protocol.messages import MAX_KEY_LENGTH

# An error's code or None, the tick, and the result or the error's message.
Answer = tuple[str | None, int, Any]
# Answers of at least this many bytes are compressed. A batch's answer is very repetitive.
COMPRESS_FROM_BYTES = 256
# The keys that are kept for each player, and how many times `limits.keys` for all of them.
KEYS_OF_A_PLAYER, PLAYERS_SHARE = 64, 4
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False, default=repr
).encode
_pack = msgpack.Packer().pack
_compress = zstandard.ZstdCompressor(level=1).compress


def request_checksum(request: object) -> int:
    """Tells a resend from a different request with the same key. It ignores the order of keys in a
    map, since some encoders shuffle it."""
    return xxhash.xxh32_intdigest(_canonical(request).encode())


def players_key(player: str, key: str) -> str:
    """Longer than any client's own key, so that a player can neither take nor read another's."""
    return f"{player}\0{key}".ljust(MAX_KEY_LENGTH + 1, "\0")


def cut_short(applied: int, reason: str) -> str:
    return f"commands: only the first {applied} were applied, since {reason}"


def _compress_if_large(packed: bytes) -> bytes:
    # Copied, because the compressor's result keeps its whole worst-case buffer.
    return packed if len(packed) < COMPRESS_FROM_BYTES else bytes(memoryview(_compress(packed)))


def _decode_answer(kept: bytes) -> Answer:
    compressed = kept.startswith(zstandard.FRAME_HEADER)
    code, tick, outcome = msgpack.unpackb(zstandard.decompress(kept) if compressed else kept)
    return code, tick, outcome


class IdempotencyKeys:
    """A key stored in format 1 has no checksum. Its answer never expires, and fits any request."""

    def __init__(self, limits: Limits, saved: dict[str, Any] | None) -> None:
        self.limits = limits
        # Answers are kept as msgpack, which is smaller and adds no work for garbage collection.
        self._known: dict[str, tuple[int | None, bytes | None]] = {}
        # Oldest first: all keys, and the keys whose answers count toward `limits.answer_bytes`.
        self._order, self._answered = deque[str](), deque[str]()
        self._bytes = 0
        # By player, the least recently heard from first. Each has room of its own, so that none can
        # push out the keys of a game or of another player.
        self._of_players: OrderedDict[str, deque[str]] = OrderedDict()
        self._player_keys = 0
        # Partly applied batches. Their answers hold their progress, so are kept apart.
        self._partial: dict[str, tuple[int | None, bytes | None]] = {
            key: (checksum, kept) for key, checksum, kept in (saved or {}).get("begun", ())
        }
        if saved and "keys" in saved:
            for row in zip(saved["keys"], saved["signatures"], saved["answers"], strict=True):
                self._add(*row)
        elif saved:
            for key, packed in saved["answers"]:
                self._add(key, None, _compress_if_large(packed))

    def saved(self) -> dict[str, Any]:
        """The keys for a snapshot, in columns, which compress well."""
        return {
            "keys": list(self._known),
            "signatures": [checksum for checksum, _ in self._known.values()],
            "answers": [kept for _, kept in self._known.values()],
            "begun": [[key, *rest] for key, rest in self._partial.items()],
        }

    def __contains__(self, key: object) -> bool:
        return key in self._known or key in self._partial

    def is_partial(self, key: str) -> bool:
        return key in self._partial

    def lookup(self, key: str, checksum: int | None) -> Answer:
        """The answer to a request whose key is already known."""
        first, kept = self._partial.get(key) or self._known[key]
        if first is not None and first != checksum:
            return "key_reused", 0, "key: was used for a different request, so nothing was applied"
        if kept is None:
            most = self.limits.answer_bytes
            message = f"key: was applied, but its answer is past limits.answer_bytes ({most:,})"
            return "answer_gone", 0, message
        return _decode_answer(kept)

    def put_partial(self, key: str, checksum: int | None, so_far: Answer) -> None:
        """Records a batch's progress. If too many are unfinished, the oldest is given up."""
        self._partial.pop(key, None)
        self._partial[key] = checksum, _compress_if_large(_pack(so_far))
        if len(self._partial) > self.limits.connections:
            reason = "more batches were under way than limits.connections"
            self._give_up(next(iter(self._partial)), "limit", reason)

    def give_up_batches(self, code: str, reason: str) -> None:
        for key in list(self._partial):
            self._give_up(key, code, reason)

    def _give_up(self, key: str, code: str, reason: str) -> None:
        checksum = self._partial[key][0]
        _, tick, results = self.lookup(key, checksum)
        self.put(key, checksum, (code, tick, cut_short(len(results), reason)))

    def put(self, key: str, checksum: int | None, answer: Answer) -> None:
        kept = _compress_if_large(_pack(answer))
        self._partial.pop(key, None)
        if key not in self._known:
            self._add(key, checksum, kept)
        while len(self._order) > self.limits.keys:
            oldest = self._order.popleft()
            if self._answered and self._answered[0] == oldest:
                self._drop_oldest_answer()
            del self._known[oldest]
        while self._bytes > self.limits.answer_bytes and len(self._answered) > 1:
            self._drop_oldest_answer()

    def _add(self, key: str, checksum: int | None, kept: bytes | None) -> None:
        self._known[key] = checksum, kept
        if len(key) > MAX_KEY_LENGTH and "\0" in key:
            self._add_for_player(key.partition("\0")[0], key)
            return
        self._order.append(key)
        if checksum is not None and kept is not None:
            self._answered.append(key)
            self._bytes += len(kept)

    def _add_for_player(self, player: str, key: str) -> None:
        own = self._of_players.setdefault(player, deque())
        self._of_players.move_to_end(player)
        own.append(key)
        self._player_keys += 1
        dropped = [own.popleft()] if len(own) > KEYS_OF_A_PLAYER else []
        if self._player_keys - len(dropped) > PLAYERS_SHARE * self.limits.keys:
            dropped += self._of_players.popitem(last=False)[1]
        self._player_keys -= len(dropped)
        for old in dropped:
            del self._known[old]

    def _drop_oldest_answer(self) -> None:
        key = self._answered.popleft()
        checksum, kept = self._known[key]
        self._known[key] = checksum, None
        self._bytes -= len(kept or b"")
