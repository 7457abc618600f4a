"""Reads a level from a glTF, GLB or OBJ file, and bakes it into cells."""
