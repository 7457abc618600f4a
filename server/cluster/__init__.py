"""Servers and gateways that find each other, and hand actors and worlds over, through NATS."""
