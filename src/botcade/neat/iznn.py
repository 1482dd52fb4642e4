"""Here only to say by name that it is not supported."""

raise ImportError("botcade does not support neat.iznn; use neat.nn, or neat-python itself")
