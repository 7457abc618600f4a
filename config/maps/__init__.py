"""Makes a map's cells from drawn rows, Tiled, Moving AI or a mesh."""
