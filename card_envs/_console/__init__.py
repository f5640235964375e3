"""People at the keyboard: the commands `play`, `replay` and `review`, and the `human` agent."""
