"""Carries a world over to an edited map."""
