"""The messages between a gateway and its world. They are no public interface.

A gateway says hello as any client does, and then sends `relay` with its `version`. From then on:

- It sends `relayed`, whose `items` are what its clients have sent: [client, UP, ref, payload].
- The world sends `state`, with what has changed in the published state and the new events. The
  first, and the first after a reload, a load or a seek, also describes the `world`.
- The world sends `answers`, whose `items` are [client, DOWN, payload].

Each sends no items at least once a second, so that the other can tell if it has stalled.
Both ways keep their order, so a frame comes before the result that it shows.
"""

# UP. The payload of OPEN and ROLE is an Identity, and that of REQUEST is its op and its message.
REPORT, REQUEST, OPEN, ROLE, GREET, REFRESH, CLOSE = range(7)
# DOWN. The first two carry a client's message. DONE ends a GREET or a REFRESH.
ANSWER, SEND, FRAME, DONE = range(4)
HEARTBEAT_SECONDS = 1.0
