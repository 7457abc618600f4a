"""Gateways: processes that take the clients off a world's process."""
