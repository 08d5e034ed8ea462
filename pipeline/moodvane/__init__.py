"""Moodvane."""
