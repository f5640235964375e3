"""Ranking hands, and advice on discards."""
