"""NEAT on arrays (Stanley and Miikkulainen, 2002). Every interface runs on this one engine."""
