"""What Kuhn and Leduc poker share: two players, an ante of 1, one private card each, and bets of a fixed size."""

__all__: list[str] = []
