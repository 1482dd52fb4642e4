"""botcade.nav inside a game loop of your own: 200 mobs chase a player who builds a wall."""

import numpy as np

from botcade import nav

# Your world: any array indexed [x, y, z], with y up. Here, a floor and a terrace.
solid = np.zeros((48, 8, 48), bool)
solid[:, 0] = True
solid[30:, 1] = True

terrain = nav.Terrain(solid, height=2, step=1, drop=3)
mobs = np.random.default_rng(0).choice(terrain.standing_cells(), 200)
walk = terrain.path((2, 1, 24), (45, 2, 24)).cells
chase = terrain.field_to(walk[0], within=1.5)

for tick in range(120):
    player = walk[min(tick, len(walk) - 1)]
    if tick == 40:
        wall = [(36, y, z) for y in (2, 3) for z in range(4, 48)]
        terrain.edit(wall, solid=True)
        mobs[(mobs[:, 0] == 36) & (mobs[:, 2] >= 4), 1] = 4  # your physics lifts those under it
    chase.retarget(player)
    mobs = chase.next_cells(mobs)

arrived = np.count_nonzero(chase.distances(mobs) == 0)
print(f"{arrived} of {len(mobs)} mobs are beside the player")
