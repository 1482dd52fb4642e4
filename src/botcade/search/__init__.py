"""Exploring any game's states, and tree search."""
