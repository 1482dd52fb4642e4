"""A swarm of UFOs that learn to keep flying without running into each other."""
