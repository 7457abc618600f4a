"""The latest keys, so that a resend is not applied twice, and their answers while there is room."""

import json
from collections import deque
from typing import Any

import msgpack
import xxhash
import zstandard

from ...config.schema.settings import Limits

# An error's code or None, the tick, and the result or the error's message.
Answer = tuple[str | None, int, Any]
# Answers of this many bytes are compressed: a batch's is mostly the same few bytes over and over.
LARGE = 256
_canonical = json.JSONEncoder(
    sort_keys=True, separators=(",", ":"), check_circular=False, default=repr
).encode
_pack = msgpack.Packer().pack
_squeeze = zstandard.ZstdCompressor(level=1).compress


def signature(request: object) -> int:
    """Tells a resend from another request with the same key. The order within maps is left out,
    since some encoders shuffle it."""
    return xxhash.xxh32_intdigest(_canonical(request).encode())


def _smaller(packed: bytes) -> bytes:
    # Copied, since the compressor's bytes hold on to as much memory as they might have needed.
    return packed if len(packed) < LARGE else bytes(memoryview(_squeeze(packed)))


def _unpacked(kept: bytes) -> Answer:
    squeezed = kept.startswith(zstandard.FRAME_HEADER)
    code, tick, outcome = msgpack.unpackb(zstandard.decompress(kept) if squeezed else kept)
    return code, tick, outcome


class Keys:
    """A key of format 1 has no signature. It keeps its answer, and gives it to any request."""

    def __init__(self, limits: Limits, saved: dict[str, Any] | None) -> None:
        self.limits = limits
        # Answers are packed, which is smaller and gives the collector nothing to visit.
        self._known: dict[str, tuple[int | None, bytes | None]] = {}
        # Oldest first: every key, and those whose answers count toward the bytes.
        self._order, self._answered = deque[str](), deque[str]()
        self._bytes = 0
        # Batches that have been applied in part. Each answer says how far, so no limit drops it.
        self._begun: dict[str, tuple[int | None, bytes | None]] = {
            key: (sign, kept) for key, sign, kept in (saved or {}).get("begun", ())
        }
        if saved and "keys" in saved:
            for row in zip(saved["keys"], saved["signatures"], saved["answers"], strict=True):
                self._add(*row)
        elif saved:
            for key, packed in saved["answers"]:
                self._add(key, None, _smaller(packed))

    def saved(self) -> dict[str, Any]:
        """In columns, which compress well."""
        return {
            "keys": list(self._known),
            "signatures": [sign for sign, _ in self._known.values()],
            "answers": [kept for _, kept in self._known.values()],
            "begun": [[key, *rest] for key, rest in self._begun.items()],
        }

    def __contains__(self, key: object) -> bool:
        return key in self._known or key in self._begun

    def is_begun(self, key: str) -> bool:
        return key in self._begun

    def recall(self, key: str, sign: int | None) -> Answer:
        """What a request with a key that is known gets."""
        first, kept = self._begun.get(key) or self._known[key]
        if first is not None and first != sign:
            return "key_reused", 0, "key: was used for a different request, so nothing was applied"
        if kept is None:
            most = self.limits.answer_bytes
            message = f"key: was applied, but its answer is past limits.answer_bytes ({most:,})"
            return "answer_gone", 0, message
        return _unpacked(kept)

    def remember_part(self, key: str, sign: int | None, so_far: Answer) -> None:
        """Those that a kill cut short, and that nobody sent again, are given up in the end."""
        self._begun.pop(key, None)
        self._begun[key] = sign, _smaller(_pack(so_far))
        if len(self._begun) > self.limits.connections:
            oldest = next(iter(self._begun))
            sign = self._begun[oldest][0]
            _, tick, results = self.recall(oldest, sign)
            message = f"commands: only the first {len(results)} were applied, since more batches"
            message += " were under way than limits.connections"
            self.remember(oldest, sign, ("limit", tick, message))

    def remember(self, key: str, sign: int | None, answer: Answer) -> None:
        kept = _smaller(_pack(answer))
        self._begun.pop(key, None)
        if key not in self._known:
            self._add(key, sign, kept)
        while len(self._order) > self.limits.keys:
            oldest = self._order.popleft()
            if self._answered and self._answered[0] == oldest:
                self._drop_oldest_answer()
            del self._known[oldest]
        while self._bytes > self.limits.answer_bytes and len(self._answered) > 1:
            self._drop_oldest_answer()

    def _add(self, key: str, sign: int | None, kept: bytes | None) -> None:
        self._known[key] = sign, kept
        self._order.append(key)
        if sign is not None and kept is not None:
            self._answered.append(key)
            self._bytes += len(kept)

    def _drop_oldest_answer(self) -> None:
        key = self._answered.popleft()
        sign, kept = self._known[key]
        self._known[key] = sign, None
        self._bytes -= len(kept or b"")
