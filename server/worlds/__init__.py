"""Many worlds in one server: their making, their ticks, and the actors that go between them."""
