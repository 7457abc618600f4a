"""The past of a world: its last minutes in memory, its timeline, and the search of its events."""
