"""The steps of NPCs that move together: bands, guides, packs and battle groups."""

from . import follow_leader, guiding, pack_quarter, ranks  # noqa: F401 (each declares its steps)
