"""A UFO's record. The swarm's state is an array of them."""

import numpy as np

from botcade.core import rng

# Only this many UFOs that do not touch each other fit within two steps of touching a ninth.
NEIGHBOURS = 8
FLYING, DEAD, HATCHING = range(3)  # a hatching UFO is dead, and will be reborn at its goal

UFO = np.dtype(
    [
        *((name, np.float64) for name in ("x", "y", "vx", "vy")),  # velocity in top speeds
        ("status", np.int32),
        ("in_sight", np.int32),  # how many of `near` are in use
        ("near", np.uint32, (NEIGHBOURS,)),  # the nearest UFOs in sight, in no order
        ("near_squares", np.float32, (NEIGHBOURS,)),  # their squared distances
        ("touching", np.int32),  # UFOs, now
        ("bumps", np.int32),  # those of them that it did not touch a step ago
        *((name, np.float64) for name in ("last_x", "last_y", "goal_x", "goal_y", "energy")),
        # Speed is measured from an anchor that is moved up every few seconds.
        *((name, np.float64) for name in ("anchor_x", "anchor_y")),
        ("travelled", np.float64),  # from each anchor to the next
        ("rng", rng.GENERATOR),
        ("flown", np.int64),  # steps alive
        ("grounded", np.int64),  # steps dead
        *((name, np.int32) for name in ("anchor_steps", "stubborn", "goals", "contacts", "deaths")),
        ("standing", np.float32),  # how good its place was for its aim, when last rewarded
    ]
)
