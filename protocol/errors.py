"""The error that the clients raise."""


class ServerError(Exception):
    """The server refused a request, sent what cannot be read, or could not be started."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code, self.message = code, message
        # For a report that was refused: the id of its actor, and where that is, as [x, y, z].
        self.actor: int | None = None
        self.at: list[float] | None = None
