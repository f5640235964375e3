"""27 points, for two to four players."""
