"""Words that a setting may hold in place of a name. The games' own settings use them too."""

SELF = "self"
"""As the opponents: self-play."""
NONE = "none"
