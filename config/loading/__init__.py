"""From files to a scenario that has been merged and resolved."""
