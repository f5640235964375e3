"""SET, with 27 or 81 cards."""

__all__: list[str] = []
