"""Programs that each run beside one pinned library, and import nothing of Garrison's."""
