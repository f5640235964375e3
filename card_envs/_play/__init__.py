"""Matches, levels and the coach: plain data in and out, with no terminal and no HTTP."""
