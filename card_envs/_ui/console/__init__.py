"""People at the keyboard: `card-envs play`, `card-envs replay` and the `human` agent."""
