"""What the server takes on. docs/web.md states these."""

MAX_REQUEST = 64 * 2**10  # bytes
MAX_UPLOAD = 8 * 2**20
MAX_TABLES = 16  # beyond that the idlest is closed, and opened again from the record when it is wanted
MAX_KEPT = 4  # reviews, and drills
MAX_HANDS = 500  # the last of a record or file that a review takes
MAX_LINE = 40  # moves that lead to a spot
MAX_SOLVES = 4  # one at work, and the others waiting
MAX_SPOTS = 64  # kept, so that Back is instant
