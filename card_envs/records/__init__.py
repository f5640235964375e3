"""Records of finished hands and games: writing them, and checking them against the rules. See docs/records.md."""

__all__: list[str] = []
