"""A world on a socket: its clock, its connections and their subscriptions."""
