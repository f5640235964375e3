"""Records of finished hands and games: writing, checking and reviewing them. See docs/records.md."""

__all__: list[str] = []
