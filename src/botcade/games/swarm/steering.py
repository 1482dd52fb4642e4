"""The learned steering rule: one small network that is asked about each neighbour in turn.

It sees a neighbour in that neighbour's own frame (towards it, and across), so what it learns holds
in every direction and for any number of them. Its answers are added to the direction of the goal,
the nearer the neighbour the more, and the brake has the last word.
"""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from botcade.core.bot import Bot, Interface, Turn
from botcade.core.documents import Model
from botcade.core.errors import InputError
from botcade.core.jit import inline, template
from botcade.core.types import Array, Kernel
from botcade.games.swarm import observations as sees
from botcade.games.swarm.brake import brake, braking_distance
from botcade.games.swarm.rules import length
from botcade.games.swarm.ufos import NEIGHBOURS
from botcade.learn import lanes
from botcade.learn.dense import Layers, layout
from botcade.learn.policy import Policy

INPUTS = 9
OUTPUTS = 4  # towards the neighbour, across it, along with its velocity, and across the goal
REACH = 2.0  # diameters, at which a neighbour's say has faded to nothing
# The stride for which the rule is trained. With shorter steps it turns by as much a second.
USUAL_STRIDE = 0.16
ARRIVING = 0.5  # diameters from its goal, within which a UFO slows down to stop there
PARTING = 4.0  # the push between UFOs that overlap, which training never shows the network
FEATURES = tuple(sees.crowd_features(NEIGHBOURS))


class SteeringShape(Model):
    hidden: Annotated[Layers, Field(min_length=1, max_length=1)] = (8,)


@template(inline)
def _network(hidden: int) -> Kernel:
    """The weights are laid out as a `DenseNetwork`'s are."""
    second = (INPUTS + 1) * hidden

    def answer(weights: Array, inputs: Any) -> lanes.Lanes:
        total = lanes.load(weights, INPUTS * hidden, hidden)
        for index in range(INPUTS):
            total = total + inputs[index] * lanes.load(weights, index * hidden, hidden)
        total = lanes.at_most(lanes.at_least(total, -1.0), 1.0)
        outputs = lanes.load(weights, second + hidden * OUTPUTS, OUTPUTS)
        for unit in range(hidden):
            row = lanes.load(weights, second + unit * OUTPUTS, OUTPUTS)
            outputs = outputs + lanes.lane(total, unit) * row
        return outputs

    return answer


@template(inline)
def steerer(hidden: int) -> Kernel:
    """Gives the velocity for one row of the `neighbours` observation."""
    answer = _network(hidden)

    def steer(weights: Array, seen: Array) -> tuple[float, float]:
        goal_x, goal_y, stride = seen[sees.GOAL_X], seen[sees.GOAL_Y], seen[sees.STRIDE]
        own_x, own_y = seen[sees.OWN_VX], seen[sees.OWN_VY]
        count = min(int(seen[sees.SEEN]), NEIGHBOURS)
        almost_there = 1 - seen[sees.GOAL_DISTANCE] * (1 / sees.FAR)
        crowding = count * (2 / NEIGHBOURS) - 0.5
        vx, vy, part_x, part_y, nearest = goal_x, goal_y, 0.0, 0.0, np.inf
        for slot in range(count):
            at = sees.FIRST_NEIGHBOUR + sees.PER_NEIGHBOUR * slot
            distance = length(seen[at], seen[at + 1])
            scale = 1 / (distance + 1e-12)
            x, y, its_x, its_y = seen[at] * scale, seen[at + 1] * scale, seen[at + 2], seen[at + 3]
            closeness, nearest = max(REACH - distance, 0.0), min(nearest, distance)
            inputs = (
                2 * closeness - 1,
                goal_x * x + goal_y * y, goal_y * x - goal_x * y,
                own_x * x + own_y * y, own_y * x - own_x * y,
                its_x * x + its_y * y, its_y * x - its_x * y,
                almost_there, crowding,
            )  # fmt: skip
            said = answer(weights, inputs) * closeness
            towards, across = lanes.lane(said, 0), lanes.lane(said, 1)
            along, aside = lanes.lane(said, 2), lanes.lane(said, 3)
            vx += towards * x - across * y + along * its_x - aside * goal_y
            vy += towards * y + across * x + along * its_y + aside * goal_x
            if distance < 1.0:
                part_x, part_y = part_x - PARTING * x, part_y - PARTING * y

        pace = min(seen[sees.GOAL_DISTANCE] / max(ARRIVING, stride), 1.0)
        scale = pace / max(length(vx, vy), 1.0)
        vx, vy = vx * scale, vy * scale
        if nearest < 1.0:
            scale = 1 / max(length(vx + part_x, vy + part_y), 1.0)
            vx, vy = (vx + part_x) * scale, (vy + part_y) * scale
        if stride < 0.99 * USUAL_STRIDE:
            turn = stride * (1 / USUAL_STRIDE)
            vx, vy = own_x + (vx - own_x) * turn, own_y + (vy - own_y) * turn
            scale = 1 / max(length(vx, vy), 1.0)
            vx, vy = vx * scale, vy * scale
        return brake(seen, count, vx, vy) if nearest < braking_distance(stride) else (vx, vy)

    return steer


@template(inline)
def _actor(hidden: int) -> Kernel:
    steer = steerer(hidden)

    def act(vectors: Array, brain: int, memory: Array, turn: Turn, action: Array) -> None:
        action[0], action[1] = steer(vectors[brain], turn.seen)

    return act


class SteeringRule(Policy):
    kind = "steering"
    Shape = SteeringShape

    def __init__(self, interface: Interface, shape: Any, source: str) -> None:
        super().__init__(interface, shape, source)
        if (interface.features, interface.actions.width) != (FEATURES, 2):
            raise InputError(f"{source}: a steering rule needs the swarm's neighbours observation")
        (self.hidden,) = shape.hidden
        if self.hidden > 64:
            raise InputError(f"{source}: a steering rule has at most 64 hidden neurons")
        self.neurons, self.spread = layout((INPUTS, self.hidden, OUTPUTS))

    def flock(self, vectors: Array, **extras: Any) -> Bot:
        act, observation = _actor(self.hidden), self.interface.observation
        return Bot(act, vectors, observation, brains=len(vectors), **extras)
