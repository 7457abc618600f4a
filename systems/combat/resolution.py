"""Blows, shots and damage."""

from ..stage import System


class Combat(System):
    """Lands the blows that are due, flies the shots, and applies all damage together."""

    def process(self) -> None:
        self.stage.core.passes.resolve_combat()
