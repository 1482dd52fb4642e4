"""Flappy Bird: tap to stay between the pipes."""
