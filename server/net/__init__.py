"""Serves a world over the network: the tick loop, the connections and their subscriptions."""
