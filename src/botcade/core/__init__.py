"""What a game and a bot are, and the machinery that plays one with the other."""
