"""Agents to copy. Each runs with `python -m agents.NAME`, and takes a seat as the spec `agents.NAME:make`."""
