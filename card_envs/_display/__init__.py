"""What the games' presentations are built from. Nothing here knows a particular game."""
