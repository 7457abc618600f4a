"""Makes a map's cells from drawn rows, Tiled or Moving AI."""
