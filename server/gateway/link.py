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
# GREET, REFRESH and FOLLOW have the arguments of those methods of a Backend.
REPORT, REQUEST, OPEN, ROLE, GREET, REFRESH, FOLLOW, CLOSE = range(8)
# DOWN. The first two carry a client's message. DONE ends a GREET or a REFRESH. CARRY has a Move.
ANSWER, SEND, FRAME, DONE, EXPECT_MOVE, CARRY = range(6)
HEARTBEAT_SECONDS = 1.0
