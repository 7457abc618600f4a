"""Reads a mesh file and its buffers, and nothing outside its folder."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

import xxhash

from ...loading.faults import ScenarioError, quote
from ...loading.text import read_bytes
from .scene import MeshError

# A URL's scheme, a drive's letter, or the root.
NOT_RELATIVE = re.compile(r"[a-z][a-z0-9+.-]*:|/", re.IGNORECASE)


class MeshFiles:
    def __init__(self, path: Path, max_bytes: int) -> None:
        self.path, self._max_bytes = path, max_bytes
        # Of each file that has been read.
        self.digests: dict[Path, int] = {}
        self._bytes_read = 0

    def read_main(self) -> bytes:
        data = self._read(self.path)
        if not data or data.isspace():
            raise MeshError("is empty")
        if data.startswith(b"version https://git-lfs"):
            raise MeshError("is a Git LFS pointer, and not the mesh itself; run `git lfs pull`")
        return data

    def read_buffer(self, uri: str) -> bytes:
        name = unquote(uri).replace("\\", "/")
        path = self.path.parent / name
        if NOT_RELATIVE.match(name) or not name.isprintable() or not self._is_inside(path):
            raise MeshError(f"its buffer {quote(uri)} is not a file in the mesh's own folder")
        try:
            return self._read(path)
        except ScenarioError as error:
            raise MeshError(f"its buffer {quote(uri)} {error.faults[0].message}") from None

    def have_changed(self) -> bool:
        """Whether any file that was read now holds something else."""
        try:
            return any(
                (path != self.path and not self._is_inside(path))
                or xxhash.xxh3_128_intdigest(read_bytes(path, self._max_bytes)) != digest
                for path, digest in self.digests.items()
            )
        except ScenarioError:
            return True

    def _is_inside(self, path: Path) -> bool:
        return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.path.parent))

    def _read(self, path: Path) -> bytes:
        data = read_bytes(path, self._max_bytes)
        self._bytes_read += len(data)
        if self._bytes_read > self._max_bytes:
            raise MeshError(
                f"with its buffers, is larger than limits.file_bytes ({self._max_bytes:,})"
            )
        self.digests[path] = xxhash.xxh3_128_intdigest(data)
        return data
