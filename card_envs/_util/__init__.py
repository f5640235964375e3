"""Limits and small helpers. They import no game."""
