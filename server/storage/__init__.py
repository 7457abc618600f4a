"""Data folders and recordings: snapshots and a journal of commands, in SQLite."""
