"""The keys that a scenario may have, as models with descriptions."""
