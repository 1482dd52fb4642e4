"""botcade.nav beside w9-pathfinding (pip install w9-pathfinding), on one core."""

import math
import time
import tracemalloc

import numpy as np
from scipy.ndimage import gaussian_filter

from botcade import nav
from botcade.nav.graph import true_lengths

from harness import best_seconds, figure, main, outside_data

PEER_QUERIES = 100  # of each map's scenarios, evenly spread
TERRAIN = (256, 64, 256)


def mean_seconds(ask, queries):
    ask(*queries[0])
    start = time.perf_counter()
    for query in queries:
        ask(*query)
    return (time.perf_counter() - start) / len(queries)


def peer_seconds(environment, queries, costs):
    """The mean time of the fastest of the peer's searches that gets every cost right."""
    from w9_pathfinding import pf

    times = []
    for search in (pf.AStar, pf.BiAStar, pf.BiDijkstra):
        find = search(environment).find_path
        start = time.perf_counter()
        paths = [find(*query) for query in queries]
        seconds = (time.perf_counter() - start) / len(queries)
        found = [environment.calculate_cost(path) if path else math.inf for path in paths]
        if np.allclose(found, costs, rtol=1e-5):
            times.append((seconds, search.__name__))
    return min(times)


def set_up(name, build):
    figure(f"{name}: set-up", best_seconds(build, 2), "s", at_most=0.2)
    tracemalloc.start()
    build()
    figure(
        f"{name}: set-up's peak memory", tracemalloc.get_traced_memory()[1] / 1e6, "MB", at_most=100
    )
    tracemalloc.stop()


def compare(name, ours, theirs, at_least=5):
    note = f"{ours * 1e3:.3g} ms against {theirs[1]}'s {theirs[0] * 1e3:.3g} ms"
    figure(f"{name}: a query", theirs[0] / ours, "x w9", at_least=at_least, note=note)


def maps():
    folder = outside_data("grid-maps")
    for path in sorted(folder.glob("*.map")) if folder else ():
        walkable = np.array([[mark == "." for mark in row] for row in path.read_text().split()[7:]])
        table = np.loadtxt(f"{path}.scen", skiprows=1, usecols=range(4, 9))
        queries = [((y, x), (to_y, to_x)) for x, y, to_x, to_y in table[:, :4].astype(int).tolist()]
        yield path.stem, walkable, queries, table[:, 4]


def lengths():
    """Every Moving AI scenario against its published length."""
    for name, walkable, queries, published in maps():
        grid = nav.Grid(walkable)
        found = [grid.path(*query).cost for query in queries]
        wrong = np.count_nonzero(~np.isclose(found, published, rtol=1e-5))
        figure(f"{name}: wrong lengths", wrong, f"of {len(queries)}", at_most=0)


def grids():
    """Queries from the Moving AI scenarios."""
    from w9_pathfinding.envs import DiagonalMovement, Grid

    for name, walkable, queries, published in maps():
        set_up(name, lambda walkable=walkable: nav.Grid(walkable))
        stride = len(queries) // PEER_QUERIES
        queries = queries[::stride]
        peer = Grid(
            np.where(walkable, 1, -1).T.tolist(),
            diagonal_movement=DiagonalMovement.only_when_no_obstacle,
            diagonal_movement_cost_multiplier=math.sqrt(2),
        )
        ours = mean_seconds(nav.Grid(walkable).path, queries)
        compare(name, ours, peer_seconds(peer, queries, published[::stride]))


def landscape(kind, shape=TERRAIN, seed=0):
    """Rolling `hills`; or `rough` ones with cliffs, walls and trees."""
    random, (across, tall, along) = np.random.default_rng(seed), shape

    def noise(scale):
        field = gaussian_filter(random.normal(size=(across, along)), scale)
        return field / field.std()

    heights = tall / 2 + 5 * noise(16) + (1.2 * noise(2.5) if kind == "rough" else 0)
    heights = heights.clip(2, tall - 10).astype(int)
    if kind == "rough":
        for x, z, length in random.integers((across, along, 40), size=(across * along // 400, 3)):
            heights[np.s_[x : x + length, z] if length % 2 else np.s_[x, z : z + length]] += 3
    solid = np.arange(tall)[:, None] < heights[:, None, :]
    if kind == "rough":
        for x, z in random.integers(2, (across - 2, along - 2), size=(across * along // 200, 2)):
            top = heights[x, z] + 4
            solid[x, :top, z] = solid[x - 2 : x + 3, top : top + 2, z - 2 : z + 3] = True
    return solid


def trips(terrain, count, random):
    """Pairs of cells picked at random, of which the second can be reached from the first."""
    cells, found = terrain.standing_cells(), []
    while len(found) < count:
        pair = tuple(map(tuple, cells[random.integers(len(cells), size=2)].tolist()))
        if terrain.path(*pair).reached:
            found.append(pair)
    return found


def as_peer_graph(terrain):
    """The terrain's moves, ready-made, and the number that each cell has there."""
    from w9_pathfinding.envs import Graph

    graph, cells = terrain.atlas.graph, terrain.standing_cells()
    links, by_code = graph.links.tolist(), true_lengths(8).tolist()
    edges = [
        (node, node + offset, by_code[code])
        for node, (first, count, _) in enumerate(graph.leaving.tolist())
        for offset, code in links[first : first + count]
    ]
    peer = Graph(len(cells), edges=edges, coordinates=cells.astype(float).tolist())
    return peer, {tuple(cell): node for node, cell in enumerate(cells.tolist())}


def terrains():
    """Trips between random cells of 256 x 64 x 256 worlds."""
    for kind in ("hills", "rough"):
        solid = landscape(kind)
        set_up(kind, lambda solid=solid: nav.Terrain(solid))
        terrain = nav.Terrain(solid)
        queries = trips(terrain, PEER_QUERIES, np.random.default_rng(1))
        costs = [terrain.path(*query).cost for query in queries]
        peer, nodes = as_peer_graph(terrain)
        theirs = peer_seconds(peer, [(nodes[a], nodes[b]) for a, b in queries], costs)
        compare(kind, mean_seconds(terrain.path, queries), theirs)


def builds():
    """The rough world with slabs, fences, carpets and lava on it, as cubes and as shapes."""
    solid, random = landscape("rough"), np.random.default_rng(4)
    names = "air", "stone", "oak_slab", "oak_stairs", "white_carpet", "oak_fence", "lava"
    blocks, tops = solid.astype(np.uint16), nav.Terrain(solid, landmarks=0).standing_cells()
    tops = random.permutation(tops)[: len(tops) // 5]
    blocks[tuple(tops.T)] = random.integers(2, len(names), len(tops))
    world = nav.World(blocks, names)
    for name, build in (("cubes", lambda: nav.Terrain(world.solid)), ("shapes", world.terrain)):
        figure(f"{name}: set-up", best_seconds(build, 2), "s")
        queries = trips(terrain := build(), PEER_QUERIES, np.random.default_rng(1))
        figure(f"{name}: a query", 1e3 * mean_seconds(terrain.path, queries), "ms")


def edits():
    """Placing or breaking a block on the surface before each of 1,000 queries."""
    for kind in ("hills", "rough"):
        terrain, random = nav.Terrain(landscape(kind)), np.random.default_rng(2)
        queries = trips(terrain, 1000, random)
        used = {(x, z) for query in queries for x, _, z in query}
        spots = random.permutation(terrain.standing_cells()).tolist()
        spots = [(x, y, z) for x, y, z in spots if (x, z) not in used]

        def edit_and_ask(start, goal, terrain=terrain, spots=spots):
            (x, y, z), place = spots.pop(), len(spots) % 2 == 0
            terrain.edit((x, y if place else y - 1, z), solid=place)
            terrain.path(start, goal)

        alone, both = mean_seconds(terrain.path, queries), mean_seconds(edit_and_ask, queries)
        note = f"{both * 1e3:.3g} ms against {alone * 1e3:.3g} ms"
        figure(f"{kind}: an edit and a query", both / alone, "x a query", at_most=2, note=note)


def crowds():
    """1,000 mobs steered by a field whose target moves on every tick, on rough 256 x 64 x 256."""
    terrain, random = nav.Terrain(landscape("rough")), np.random.default_rng(3)
    walk = terrain.path(*trips(terrain, 1, random)[0]).cells[:30]
    mobs = random.choice(terrain.standing_cells(), 1000)
    for name, field in (("to", terrain.field_to(walk[0])), ("from", terrain.field_from(walk[0]))):

        def tick(target, field=field):
            field.retarget(target)
            field.next_cells(mobs)

        rate = 1 / mean_seconds(tick, [(target,) for target in walk[::-1]])
        figure(f"field {name} a moving target", rate, "ticks/s", at_least=60)


if __name__ == "__main__":
    main(lengths, grids, terrains, builds, edits, crowds)
