"""All behaviour. Start at schedule.py, which says what a tick does."""
