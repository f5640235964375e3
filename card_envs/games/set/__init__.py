"""SET, with 27 or 81 cards."""
