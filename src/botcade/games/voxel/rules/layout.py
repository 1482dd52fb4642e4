"""Where things are in a state, which is a row of floats.

First come the numbers of the episode and the player, then a few for each mob, and last a hash
table of the blocks that differ from the rules' world. A block or a mob fills the cell from its
x, y, z to one more; y is up, x east and z south.
"""

(
    SEED, DRAWS, TICK, MODE, HEARTS,
    SAFE_UNTIL,  # the tick before which the player cannot be hit again
    HURT_AT, CONTACT_AT,  # ticks: the last harm and the first contact, or 0
    MOBS, EDITS,  # how many there are
    X, Y, Z,  # the middle of the player's feet
    YAW, PITCH,  # radians: clockwise from north, and up
    RISE, FLYING, HELD,  # a person's: blocks a second upwards, and the kind of block in hand
    FROM_X, FROM_Y, FROM_Z, TO_X, TO_Y, TO_Z,  # a scripted player's stride, between two cells
    STRIDE, PROGRESS, REST,  # its length and how much of that is done; ticks left standing still
    HEADER,
) = range(28)  # fmt: skip

# From the start of a mob's numbers: its cell, its last cell, and its distance from the player.
MOB_X, MOB_Y, MOB_Z, WAS_X, WAS_Y, WAS_Z, DISTANCE, CAUGHT, MOB_SIZE = range(9)
