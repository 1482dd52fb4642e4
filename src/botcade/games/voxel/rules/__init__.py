"""The sandbox's rules. A tick: the player moves, the mobs move, and contact is counted."""
