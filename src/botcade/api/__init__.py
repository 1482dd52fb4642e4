"""The commands as Python functions, and the registry of games."""
