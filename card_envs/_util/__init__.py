"""Helpers that know nothing of cards."""
