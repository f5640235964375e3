"""Leduc poker (Southey and others 2005): six cards, two betting rounds, and a public card between them."""

__all__: list[str] = []
