"""Learners, and the loop that trains them on any game."""
