"""Kuhn poker (Kuhn 1950): three cards, and one bet."""

__all__: list[str] = []
