"""A user's own game: one file of plain functions, put on the game contract."""
