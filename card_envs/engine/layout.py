"""Named stretches of a flat observation."""


class Layout:
    def __init__(self) -> None:
        self.size = 0
        self.fields: dict[str, slice] = {}

    def add(self, name: str, size: int = 1) -> int:
        """Append a field and return where it starts."""
        start = self.size
        self.size += size
        self.fields[name] = slice(start, self.size)
        return start
