"""Exploring the states of any game for one player: routes, proofs that there is none, and traps."""
