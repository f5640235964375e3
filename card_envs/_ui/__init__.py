"""Showing games to people: screens and pictures, narration, render modes and the console."""
