"""Ties a data folder to a server's name, so that neither is used with another by mistake."""

import json
import secrets
from pathlib import Path

from ...config.loading.faults import quote
from .. import platforms
from ..storage.data_folder import CLUSTER_FILE
from ..storage.store import StorageError

VERSION = 1


def folder_id(folder: Path, name: str) -> str:
    """The folder gets one when it first joins. Raises StorageError."""
    file = folder / CLUSTER_FILE
    try:
        if not file.exists():
            fields = {"version": VERSION, "id": secrets.token_hex(8), "name": name}
            platforms.write_whole(file, json.dumps(fields).encode(), file.with_suffix(".new"))
        stored = json.loads(file.read_bytes())
        if stored["version"] != VERSION:
            raise StorageError(f"{file}: was written by a newer version of Garrison")
        if stored["name"] != name:
            raise StorageError(
                f"{folder}: belongs to the server {quote(stored['name'])}, so give that as --name"
            )
        return str(stored["id"])
    except OSError as error:
        raise StorageError(f"{file}: cannot be used: {error.strerror}") from None
    except (ValueError, TypeError, LookupError):
        raise StorageError(f"{file}: is damaged") from None
